#include "sim/cuda/errors.h"

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace omprr::sim::cuda {
namespace {

constexpr std::string_view kPayload = "omprr/CUresult";

struct Description {
  CUresult result;
  const char* name;
  const char* text;
};

#define OMPRR_DESCRIBE(name, text) {CUDA_##name, "CUDA_" #name, text}
constexpr Description kDescriptions[] = {
    OMPRR_DESCRIBE(SUCCESS, "no error"),
    OMPRR_DESCRIBE(ERROR_INVALID_VALUE, "invalid argument"),
    OMPRR_DESCRIBE(ERROR_OUT_OF_MEMORY, "out of memory"),
    OMPRR_DESCRIBE(ERROR_NOT_INITIALIZED, "the driver is not initialised"),
    OMPRR_DESCRIBE(ERROR_DEINITIALIZED, "the driver is shutting down"),
    OMPRR_DESCRIBE(ERROR_STUB_LIBRARY, "the driver is a stub"),
    OMPRR_DESCRIBE(ERROR_DEVICE_UNAVAILABLE, "the device is unavailable"),
    OMPRR_DESCRIBE(ERROR_NO_DEVICE, "there is no device"),
    OMPRR_DESCRIBE(ERROR_INVALID_DEVICE, "invalid device ordinal"),
    OMPRR_DESCRIBE(ERROR_INVALID_IMAGE, "invalid image"),
    OMPRR_DESCRIBE(ERROR_INVALID_CONTEXT, "invalid context"),
    OMPRR_DESCRIBE(ERROR_NO_BINARY_FOR_GPU, "the image is for another device"),
    OMPRR_DESCRIBE(ERROR_UNSUPPORTED_LIMIT, "unsupported limit"),
    OMPRR_DESCRIBE(ERROR_PEER_ACCESS_UNSUPPORTED, "no peer access"),
    OMPRR_DESCRIBE(ERROR_INVALID_PTX, "invalid PTX"),
    OMPRR_DESCRIBE(ERROR_OPERATING_SYSTEM, "a system call failed"),
    OMPRR_DESCRIBE(ERROR_INVALID_HANDLE, "invalid handle"),
    OMPRR_DESCRIBE(ERROR_NOT_FOUND, "not found"),
    OMPRR_DESCRIBE(ERROR_NOT_READY, "not ready"),
    OMPRR_DESCRIBE(ERROR_ILLEGAL_ADDRESS, "illegal memory access"),
    OMPRR_DESCRIBE(ERROR_LAUNCH_OUT_OF_RESOURCES, "the launch needs too much"),
    OMPRR_DESCRIBE(ERROR_LAUNCH_TIMEOUT, "the kernel would never finish"),
    OMPRR_DESCRIBE(ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    OMPRR_DESCRIBE(ERROR_ASSERT, "a device assertion failed"),
    OMPRR_DESCRIBE(ERROR_HARDWARE_STACK_ERROR, "stack error"),
    OMPRR_DESCRIBE(ERROR_ILLEGAL_INSTRUCTION, "illegal instruction"),
    OMPRR_DESCRIBE(ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    OMPRR_DESCRIBE(ERROR_INVALID_PC, "invalid program counter"),
    OMPRR_DESCRIBE(ERROR_LAUNCH_FAILED, "the launch failed"),
    OMPRR_DESCRIBE(ERROR_NOT_PERMITTED, "not permitted"),
    OMPRR_DESCRIBE(ERROR_NOT_SUPPORTED, "not supported"),
    OMPRR_DESCRIBE(ERROR_SYSTEM_DRIVER_MISMATCH, "driver version mismatch"),
    OMPRR_DESCRIBE(ERROR_UNKNOWN, "unknown error"),
};
#undef OMPRR_DESCRIBE

CUresult Describe(CUresult result, const char* Description::* field,
                  const char** out) {
  if (out == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto* found =
      std::ranges::find(kDescriptions, result, &Description::result);
  *out = found != std::end(kDescriptions) ? found->*field : nullptr;
  return *out != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

absl::Status Error(CUresult result, std::string_view message) {
  absl::Status status = absl::UnknownError(message);
  const std::string number = absl::StrCat(result);
  status.SetPayload(kPayload, absl::Cord(number));
  return status;
}

CUresult ResultOf(const absl::Status& status) {
  if (status.ok()) return CUDA_SUCCESS;
  if (const auto payload = status.GetPayload(kPayload)) {
    return static_cast<CUresult>(std::stoi(std::string(*payload)));
  }
  return absl::IsResourceExhausted(status) ? CUDA_ERROR_OUT_OF_MEMORY
                                           : CUDA_ERROR_INVALID_VALUE;
}

CUresult ResultOfFault(const absl::Status& fault) {
  switch (fault.code()) {
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kPermissionDenied:
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    case absl::StatusCode::kInvalidArgument:
      return CUDA_ERROR_MISALIGNED_ADDRESS;
    case absl::StatusCode::kUnimplemented:
      return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case absl::StatusCode::kNotFound:
      return CUDA_ERROR_INVALID_PC;
    case absl::StatusCode::kResourceExhausted:
      return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case absl::StatusCode::kFailedPrecondition:
      return CUDA_ERROR_ASSERT;
    case absl::StatusCode::kDeadlineExceeded:
      return CUDA_ERROR_LAUNCH_TIMEOUT;
    default:
      return CUDA_ERROR_LAUNCH_FAILED;
  }
}

absl::Status Require(bool holds, std::string_view expectation) {
  return holds ? absl::OkStatus() : absl::InvalidArgumentError(expectation);
}

void Report(std::string_view message) {
  std::fputs(absl::StrCat("simulated CUDA driver: ", message, "\n").c_str(),
             stderr);
}

}  // namespace omprr::sim::cuda

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  return Describe(error, &omprr::sim::cuda::Description::name, pStr);
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  return Describe(error, &omprr::sim::cuda::Description::text, pStr);
}
