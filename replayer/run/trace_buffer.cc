#include "replayer/run/trace_buffer.h"

#include "absl/strings/str_cat.h"
#include "replayer/explain/trace/protocol.h"

namespace omprr {
namespace {

absl::Status WriteVariable(const StagedLaunch& launch, const char* name,
                           std::string_view bytes) {
  const ImageSymbol* symbol = launch.images[0]->layout().Find(name);
  if (symbol == nullptr || symbol->size < bytes.size())
    return absl::InternalError(absl::StrCat("the traced image lacks ", name));
  ASSIGN_OR_RETURN(const uint64_t address,
                   launch.images[0]->AddressOf(*symbol));
  return bytes.empty() ? absl::OkStatus() : launch.device.Write(address, bytes);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Buffer>> PrepareTrace(
    const StagedLaunch& launch) {
  if (!launch.request.has_trace()) return nullptr;
  const pb::Request::Trace& trace = launch.request.trace();
  const uint64_t size = trace.memory().size() + trace.zeros();
  ASSIGN_OR_RETURN(std::unique_ptr<Buffer> buffer,
                   launch.device.Allocate(size, kPageSize));
  const uint64_t address = buffer->address();
  RETURN_IF_ERROR(launch.device.Write(address, trace.memory()));
  const std::string zeros(std::min<uint64_t>(trace.zeros(), 1 << 20), '\0');
  for (uint64_t at = trace.memory().size(); at < size; at += zeros.size())
    RETURN_IF_ERROR(launch.device.Write(
        address + at, std::string_view(zeros).substr(0, size - at)));
  RETURN_IF_ERROR(WriteVariable(launch, OMPRR_TRACE_SYMBOL, AsBytes(address)));
  RETURN_IF_ERROR(WriteVariable(launch, OMPRR_MODES_SYMBOL, trace.modes()));
  return buffer;
}

}  // namespace omprr
