#include "formats/containers/offload_bundle.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// Followed by the id, which only repeats what the image says of itself.
struct Entry {
  uint64_t offset;
  uint64_t size;
  uint64_t id_length;
};

// Followed by sizes, whose number and width vary, and a hash.
struct CompressedHeader {
  char magic[4];
  uint16_t version;
  uint16_t method;
};

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("malformed Clang offload bundle: ", cause));
}

absl::StatusOr<uint64_t> ReadPlain(std::string_view bytes,
                                   ContainerEntries& entries) {
  uint64_t at = kBundleMagic.size() + sizeof(uint64_t);
  if (bytes.size() < at) return Malformed("it is cut short");
  const auto count = Load<uint64_t>(&bytes[kBundleMagic.size()]);
  RETURN_IF_ERROR(CheckEntryCount(entries.size(), count));
  uint64_t end = 0;
  for (uint64_t i = 0; i < count; ++i) {
    if (!Fits(at, sizeof(Entry), bytes.size())) {
      return Malformed("it is cut short");
    }
    const auto entry = Load<Entry>(&bytes[at]);
    at += sizeof(Entry);
    if (!Fits(at, entry.id_length, bytes.size()) ||
        !Fits(entry.offset, entry.size, bytes.size())) {
      return Malformed("an entry lies outside it");
    }
    at += entry.id_length;
    end = std::max(end, entry.offset + entry.size);
    entries.push_back({bytes.substr(entry.offset, entry.size)});
  }
  return std::max(at, end);
}

absl::StatusOr<uint64_t> ReadCompressed(std::string_view bytes,
                                        ContainerEntries& entries) {
  if (bytes.size() < sizeof(CompressedHeader)) {
    return Malformed("it is cut short");
  }
  const auto header = Load<CompressedHeader>(bytes);
  if (header.version < 1 || header.version > 3 || header.method > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "compressed offload bundle of unknown version ", header.version,
        " or method ", header.method, "; use a newer omprr"));
  }
  const bool has_total = header.version >= 2;
  const uint64_t width = header.version == 3 ? 8 : 4;
  const uint64_t raw_size_at = sizeof(header) + (has_total ? width : 0);
  const uint64_t data_at = raw_size_at + width + sizeof(uint64_t);
  if (bytes.size() < data_at) return Malformed("it is cut short");
  const auto size_at = [&](uint64_t at) -> uint64_t {
    return width == 8 ? Load<uint64_t>(&bytes[at]) : Load<uint32_t>(&bytes[at]);
  };
  const uint64_t total = has_total ? size_at(sizeof(header)) : bytes.size();
  if (total <= data_at || total > bytes.size()) {
    return Malformed("it is cut short");
  }
  RETURN_IF_ERROR(CheckEntryCount(entries.size(), 1));
  entries.push_back({bytes.substr(data_at, total - data_at),
                     header.method == 0 ? ContainerEntry::Compression::kZlib
                                        : ContainerEntry::Compression::kZstd,
                     size_at(raw_size_at)});
  return total;
}

}  // namespace

absl::StatusOr<uint64_t> ReadOffloadBundle(std::string_view bytes,
                                           ContainerEntries& entries) {
  if (bytes.starts_with(kBundleMagic)) return ReadPlain(bytes, entries);
  if (bytes.starts_with(kCompressedBundleMagic)) {
    return ReadCompressed(bytes, entries);
  }
  return Malformed("other data follows it");
}

}  // namespace omprr
