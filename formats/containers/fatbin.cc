#include "formats/containers/fatbin.h"

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// NVIDIA does not document the format.
struct Header {
  char magic[4];
  uint16_t version;
  uint16_t header_size;
  uint64_t payload_size;
};

struct Entry {
  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size;
  char unused[20];
  uint64_t flags;
  uint64_t reserved;
  uint64_t raw_size;
};
static_assert(sizeof(Entry) == 64);

constexpr uint64_t kLz4 = 0x2000;
constexpr uint64_t kZstd = 0x8000;

absl::Status Malformed(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("malformed CUDA fatbin: ", cause));
}

}  // namespace

absl::StatusOr<uint64_t> ReadFatbin(std::string_view bytes,
                                    ContainerEntries& entries) {
  if (!bytes.starts_with(kFatbinMagic) || bytes.size() < sizeof(Header)) {
    return Malformed("a header is missing or cut short");
  }
  const auto header = Load<Header>(bytes);
  if (header.version != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("CUDA fatbin of unknown version ", header.version,
                     "; use a newer omprr"));
  }
  if (header.header_size < sizeof(Header) ||
      !Fits(header.header_size, header.payload_size, bytes.size())) {
    return Malformed("it is cut short");
  }
  for (std::string_view rest =
           bytes.substr(header.header_size, header.payload_size);
       !rest.empty();) {
    if (rest.size() < sizeof(Entry)) return Malformed("an entry is cut short");
    const auto entry = Load<Entry>(rest);
    if (entry.header_size < sizeof(Entry) ||
        !Fits(entry.header_size, entry.padded_size, rest.size()) ||
        entry.compressed_size > entry.padded_size) {
      return Malformed("an entry lies outside it");
    }
    RETURN_IF_ERROR(CheckEntryCount(entries.size(), 1));
    const std::string_view data =
        rest.substr(entry.header_size, entry.padded_size);
    if ((entry.flags & (kLz4 | kZstd)) == 0) {
      entries.push_back({data});
    } else {
      entries.push_back({data.substr(0, entry.compressed_size),
                         (entry.flags & kZstd) != 0
                             ? ContainerEntry::Compression::kZstd
                             : ContainerEntry::Compression::kLz4,
                         entry.raw_size});
    }
    rest.remove_prefix(entry.header_size + entry.padded_size);
  }
  return header.header_size + header.payload_size;
}

}  // namespace omprr
