#include "formats/containers/decompress.h"

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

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

// Whether the data fills `raw` exactly.
bool Fill(const ContainerEntry& entry, std::string& raw) {
  const std::string_view data = entry.bytes;
  if (entry.compression == Compression::kZstd) {
    return ZSTD_decompress(raw.data(), raw.size(), data.data(), data.size()) ==
           raw.size();
  }
  if (entry.compression == Compression::kLz4) {
    const int size = static_cast<int>(raw.size());
    return LZ4_decompress_safe(data.data(), raw.data(),
                               static_cast<int>(data.size()), size) == size;
  }
  uLongf size = raw.size();
  return uncompress(reinterpret_cast<Bytef*>(raw.data()), &size,
                    reinterpret_cast<const Bytef*>(data.data()),
                    data.size()) == Z_OK &&
         size == raw.size();
}

}  // namespace

absl::StatusOr<std::string> Decompress(const ContainerEntry& entry) {
  if (entry.compression == Compression::kNone) return std::string(entry.bytes);
  if (entry.bytes.size() <= kMostUnpackedBytes &&
      entry.raw_size <= kMostUnpackedBytes &&
      entry.raw_size <= entry.bytes.size() * BestRatio(entry.compression)) {
    std::string raw(entry.raw_size, '\0');
    if (Fill(entry, raw)) return raw;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("a compressed entry is damaged: it does not give the ",
                   entry.raw_size, " bytes that it claims"));
}

}  // namespace omprr
