#include "formats/containers/offload_binary.h"

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

constexpr uint32_t kOnlyMetadata = 1;  // A flag of version 2.

struct Header {
  char magic[4];
  uint32_t version;
  uint64_t size;
  uint64_t entry_offset;
  uint64_t entry_size_or_count;  // A size in version 1, a count in version 2.
};

struct Entry {
  uint16_t image_kind;
  uint16_t offload_kind;
  uint32_t flags;
  uint64_t string_offset;
  uint64_t string_count;
  uint64_t image_offset;
  uint64_t image_size;
};

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("malformed LLVM offload binary: ", cause));
}

}  // namespace

absl::StatusOr<uint64_t> ReadOffloadBinary(std::string_view bytes,
                                           ContainerEntries& entries) {
  if (!bytes.starts_with(kOffloadBinaryMagic) ||
      bytes.size() < sizeof(Header)) {
    return Malformed("a header is missing or cut short");
  }
  const auto header = Load<Header>(bytes);
  if (header.version != 1 && header.version != 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("LLVM offload binary of unknown version ", header.version,
                     "; use a newer omprr"));
  }
  if (header.size < sizeof(header) || header.size > bytes.size()) {
    return Malformed("it is cut short");
  }
  const uint64_t count = header.version == 1 ? 1 : header.entry_size_or_count;
  RETURN_IF_ERROR(CheckEntryCount(entries.size(), count));
  if (!Fits(header.entry_offset, count * sizeof(Entry), header.size)) {
    return Malformed("its entries lie outside it");
  }
  for (uint64_t i = 0; i < count; ++i) {
    const auto entry =
        Load<Entry>(&bytes[header.entry_offset + i * sizeof(Entry)]);
    if (header.version == 2 && (entry.flags & kOnlyMetadata) != 0) continue;
    if (!Fits(entry.image_offset, entry.image_size, header.size)) {
      return Malformed("an image lies outside it");
    }
    entries.push_back({bytes.substr(entry.image_offset, entry.image_size)});
  }
  return header.size;
}

}  // namespace omprr
