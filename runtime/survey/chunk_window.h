#ifndef OMPRR_RUNTIME_SURVEY_CHUNK_WINDOW_H_
#define OMPRR_RUNTIME_SURVEY_CHUNK_WINDOW_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "formats/storage/chunk.h"

namespace omprr {

// Copies the chunks of one variable as they are asked for, and with each the
// following ones that will be wanted too, so that there are few copies.
class ChunkWindow {
 public:
  // A copy over a bus is slow to start. One within the host should stay in its
  // cache.
  static constexpr uint64_t kGpuCopySize = 64 * kChunkSize;
  static constexpr uint64_t kHostCopySize = 4 * kChunkSize;

  using Forecast = absl::FunctionRef<bool(uint64_t index)>;
  using Copy =
      absl::FunctionRef<absl::Status(uint64_t offset, std::span<char> bytes)>;

  // For another variable, or one that may have changed.
  void Open(uint64_t size, bool is_on_host) {
    size_ = size;
    most_ = (is_on_host ? kHostCopySize : kGpuCopySize) / kChunkSize;
    first_ = end_ = 0;
  }

  // The bytes last until the next call. A wrong forecast costs only time.
  absl::StatusOr<std::string_view> Get(uint64_t index, Forecast will_want,
                                       Copy copy) {
    if (index < first_ || index >= end_) {
      uint64_t end = index + 1;
      while (end < ChunkCount(size_) && end - index < most_ && will_want(end))
        ++end;
      const uint64_t length =
          std::min(size_, end * kChunkSize) - index * kChunkSize;
      if (buffer_.size() < length) buffer_.resize(length);
      first_ = end_ = index;
      RETURN_IF_ERROR(copy(index * kChunkSize, {buffer_.data(), length}));
      end_ = end;
    }
    return std::string_view(buffer_).substr((index - first_) * kChunkSize,
                                            ChunkLength(size_, index));
  }

 private:
  uint64_t size_ = 0;
  uint64_t most_ = 1;
  // The chunks that the buffer holds.
  uint64_t first_ = 0;
  uint64_t end_ = 0;
  std::string buffer_;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_CHUNK_WINDOW_H_
