#include "sim/hsa/errors.h"

#include <cstdio>
#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace omprr::sim::hsa {
namespace {

constexpr std::string_view kCodePayload = "hsa_status_t";

struct Description {
  int code;
  const char* text;
};

#define CODE(name, text) {HSA_STATUS_##name, "HSA_STATUS_" #name ": " text}
constexpr Description kDescriptions[] = {
    CODE(SUCCESS, "no error"),
    CODE(INFO_BREAK, "a callback ended the traversal"),
    CODE(ERROR, "a generic error"),
    CODE(ERROR_INVALID_ARGUMENT, "an argument breaks a precondition"),
    CODE(ERROR_INVALID_QUEUE_CREATION, "the agent has no such queue"),
    CODE(ERROR_INVALID_ALLOCATION, "the allocation is not valid"),
    CODE(ERROR_INVALID_AGENT, "the agent is not valid"),
    CODE(ERROR_INVALID_REGION, "the memory region is not valid"),
    CODE(ERROR_INVALID_SIGNAL, "the signal is not valid"),
    CODE(ERROR_INVALID_QUEUE, "the queue is not valid"),
    CODE(ERROR_OUT_OF_RESOURCES, "out of resources"),
    CODE(ERROR_INVALID_PACKET_FORMAT, "the AQL packet is malformed"),
    CODE(ERROR_RESOURCE_FREE, "a resource could not be released"),
    CODE(ERROR_NOT_INITIALIZED, "the runtime is not initialized"),
    CODE(ERROR_REFCOUNT_OVERFLOW, "too many references"),
    CODE(ERROR_INCOMPATIBLE_ARGUMENTS, "the arguments do not go together"),
    CODE(ERROR_INVALID_INDEX, "the index is not valid"),
    CODE(ERROR_INVALID_ISA, "the ISA is not valid"),
    CODE(ERROR_INVALID_ISA_NAME, "the ISA name is not valid"),
    CODE(ERROR_INVALID_CODE_OBJECT, "the code object is not valid"),
    CODE(ERROR_INVALID_EXECUTABLE, "the executable is not valid"),
    CODE(ERROR_FROZEN_EXECUTABLE, "the executable is frozen"),
    CODE(ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
    CODE(ERROR_VARIABLE_ALREADY_DEFINED, "the variable is already defined"),
    CODE(ERROR_VARIABLE_UNDEFINED, "the variable is undefined"),
    CODE(ERROR_EXCEPTION, "a kernel raised an exception"),
    CODE(ERROR_INVALID_CODE_SYMBOL, "the code object symbol is not valid"),
    CODE(ERROR_INVALID_EXECUTABLE_SYMBOL, "the symbol is not valid"),
    CODE(ERROR_INVALID_FILE, "the file descriptor is not valid"),
    CODE(ERROR_INVALID_CODE_OBJECT_READER, "the reader is not valid"),
    CODE(ERROR_INVALID_CACHE, "the cache is not valid"),
    CODE(ERROR_INVALID_WAVEFRONT, "the wavefront is not valid"),
    CODE(ERROR_INVALID_SIGNAL_GROUP, "the signal group is not valid"),
    CODE(ERROR_INVALID_RUNTIME_STATE, "the runtime is in the wrong state"),
    CODE(ERROR_FATAL, "the process must end"),
    CODE(ERROR_INVALID_MEMORY_POOL, "the memory pool is not valid"),
    CODE(ERROR_MEMORY_APERTURE_VIOLATION, "a kernel made an illegal access"),
    CODE(ERROR_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
    CODE(ERROR_MEMORY_FAULT, "a kernel accessed memory that it may not"),
    CODE(ERROR_OUT_OF_REGISTERS, "a kernel needs too many registers"),
    CODE(ERROR_RESOURCE_BUSY, "the resource is busy"),
};
#undef CODE

}  // namespace

absl::Status Error(int code, std::string_view message) {
  absl::Status status = absl::UnknownError(message);
  const std::string digits = absl::StrCat(code);
  status.SetPayload(kCodePayload, absl::Cord(digits));
  return status;
}

hsa_status_t CodeOf(const absl::Status& status) {
  if (status.ok()) return HSA_STATUS_SUCCESS;
  int code = 0;
  if (const auto payload = status.GetPayload(kCodePayload);
      payload && absl::SimpleAtoi(std::string(*payload), &code)) {
    return static_cast<hsa_status_t>(code);
  }
  return absl::IsResourceExhausted(status) ? HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                           : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

absl::Status Require(bool condition, std::string_view rule) {
  return condition ? absl::OkStatus() : absl::InvalidArgumentError(rule);
}

const char* DescribeCode(int code) {
  for (const Description& description : kDescriptions) {
    if (description.code == code) return description.text;
  }
  return nullptr;
}

void Report(std::string_view message) {
  std::fputs(absl::StrCat("simulated HSA runtime: ", message, "\n").c_str(),
             stderr);
}

}  // namespace omprr::sim::hsa
