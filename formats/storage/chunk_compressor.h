#ifndef OMPRR_FORMATS_STORAGE_CHUNK_COMPRESSOR_H_
#define OMPRR_FORMATS_STORAGE_CHUNK_COMPRESSOR_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;

namespace omprr {

// Compresses chunks where that pays. zstd is several times slower than a fast
// disk, so beyond the first megabytes it gets only the time that is to spare.
class ChunkCompressor {
 public:
  explicit ChunkCompressor(bool whatever_the_time)
      : whatever_the_time_(whatever_the_time) {}

  // Empty if the chunk is better stored as it is. The result lasts until the
  // next call. `waited` is all the time so far lost in waiting for the disk.
  std::string_view Compress(std::string_view bytes,
                            std::chrono::nanoseconds waited);

 private:
  using Clock = std::chrono::steady_clock;
  struct FreeContext {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  std::string_view Try(std::string_view bytes);

  const bool whatever_the_time_;
  std::unique_ptr<ZSTD_CCtx_s, FreeContext> context_;
  std::string compressed_;
  Clock::time_point start_ = Clock::now();
  std::chrono::nanoseconds spent_{0};
  uint64_t bytes_tried_ = 0;
  // Incompressible data comes in runs, so each failure skips more chunks.
  int skip_after_failure_ = 0;
  int left_to_skip_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_CHUNK_COMPRESSOR_H_
