#include "formats/storage/chunk_compressor.h"

#include <zstd.h>

#include <algorithm>

#include "formats/storage/capture_limits.h"

namespace omprr {
namespace {

constexpr int kCompressionLevel = 1;
constexpr int kMostChunksSkipped = 64;
constexpr size_t kSmallestCompressed = 128;

constexpr uint64_t kBytesAlwaysTried = 4 << 20;
// One part in this many of the whole run is to spare.
constexpr int kShareOfTheRun = 32;

}  // namespace

void ChunkCompressor::FreeContext::operator()(ZSTD_CCtx* context) const {
  ZSTD_freeCCtx(context);
}

std::string_view ChunkCompressor::Compress(std::string_view bytes,
                                           std::chrono::nanoseconds waited) {
  if (bytes.size() < kSmallestCompressed) return {};
  if (whatever_the_time_) return Try(bytes);
  if (left_to_skip_ > 0 && bytes.size() == kChunkSize) {
    --left_to_skip_;
    return {};
  }
  const Clock::time_point now = Clock::now();
  const bool is_free = bytes_tried_ < kBytesAlwaysTried;
  const std::chrono::nanoseconds to_spare =
      waited + (now - start_) / kShareOfTheRun;
  if (!is_free && spent_ > to_spare) return {};

  const std::string_view compressed = Try(bytes);
  bytes_tried_ += bytes.size();
  if (!is_free) spent_ += Clock::now() - now;
  if (!compressed.empty()) {
    skip_after_failure_ = 0;
  } else if (bytes.size() == kChunkSize) {
    left_to_skip_ = skip_after_failure_;
    skip_after_failure_ =
        std::min(2 * skip_after_failure_ + 1, kMostChunksSkipped);
  }
  return compressed;
}

std::string_view ChunkCompressor::Try(std::string_view bytes) {
  if (context_ == nullptr) context_.reset(ZSTD_createCCtx());
  if (context_ == nullptr) return {};
  compressed_.resize(kChunkSize);
  // zstd fails if the result does not fit, that is, saves less than an eighth.
  const size_t size = ZSTD_compressCCtx(
      context_.get(), compressed_.data(), bytes.size() - bytes.size() / 8,
      bytes.data(), bytes.size(), kCompressionLevel);
  if (ZSTD_isError(size)) return {};
  return {compressed_.data(), size};
}

}  // namespace omprr
