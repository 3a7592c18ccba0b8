#include "formats/containers/decompress.h"

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace omprr {
namespace {

using Compression = ContainerEntry::Compression;

// What each format makes of one byte, at best.
uint64_t BestRatio(Compression compression) {
  switch (compression) {
    case Compression::kLz4:
      return 255;
    case Compression::kZlib:
      return 1032;
    default:
      return 32768;
  }
}

enum class Outcome : uint8_t { kFilled, kHasMore, kDamaged };

Outcome Fill(const ContainerEntry& entry, std::string& raw) {
  const std::string_view data = entry.bytes;
  if (entry.compression == Compression::kZstd) {
    const size_t size =
        ZSTD_decompress(raw.data(), raw.size(), data.data(), data.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) {
      return Outcome::kHasMore;
    }
    return size == raw.size() ? Outcome::kFilled : Outcome::kDamaged;
  }
  if (entry.compression == Compression::kLz4) {
    const int size = static_cast<int>(raw.size());
    return LZ4_decompress_safe(data.data(), raw.data(),
                               static_cast<int>(data.size()), size) == size
               ? Outcome::kFilled
               : Outcome::kDamaged;
  }
  uLongf size = raw.size();
  const int result =
      uncompress(reinterpret_cast<Bytef*>(raw.data()), &size,
                 reinterpret_cast<const Bytef*>(data.data()), data.size());
  if (result == Z_BUF_ERROR) return Outcome::kHasMore;
  return result == Z_OK && size == raw.size() ? Outcome::kFilled
                                              : Outcome::kDamaged;
}

}  // namespace

absl::StatusOr<std::string> Decompress(const ContainerEntry& entry) {
  if (entry.compression == Compression::kNone) return std::string(entry.bytes);
  if (entry.bytes.size() <= kMostUnpackedBytes &&
      entry.raw_size <= kMostUnpackedBytes &&
      entry.raw_size <= entry.bytes.size() * BestRatio(entry.compression)) {
    // A larger claim gets its memory only as the data bears it out.
    for (uint64_t room = entry.bytes.size() * BestRatio(Compression::kLz4);;
         room *= 4) {
      std::string raw(std::min(room, entry.raw_size), '\0');
      const Outcome outcome = Fill(entry, raw);
      const bool is_whole = raw.size() == entry.raw_size;
      if (is_whole && outcome == Outcome::kFilled) return raw;
      if (is_whole || outcome != Outcome::kHasMore) break;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("a compressed entry is damaged: it does not give the ",
                   entry.raw_size, " bytes that it claims"));
}

}  // namespace omprr
