#include "recorder/snapshot/untouched_chunks.h"

#include <fcntl.h>

#include <string>

#include "base/bytes.h"
#include "base/file.h"
#include "formats/storage/chunk.h"

namespace omprr {
namespace {

constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;

bool HasNoPages(const Descriptor& page_map, uint64_t address, uint64_t size) {
  const uint64_t first = address / kPageSize;
  const uint64_t end = RoundUp(address + size, kPageSize) / kPageSize;
  std::string entries((end - first) * kWordSize, '\0');
  if (!ReadAt(page_map.get(), first * kWordSize, entries).ok()) return false;
  uint64_t flags = 0;
  ForEachWord(0, entries, [&](size_t, uint64_t entry) { flags |= entry; });
  return (flags & kPresentOrSwapped) == 0;
}

}  // namespace

std::vector<bool> FindUntouchedChunks(uint64_t address, uint64_t size,
                                      const HostMappings& mappings) {
  std::vector<bool> untouched(ChunkCount(size));
  // A file or shared memory has contents without having pages here.
  const auto* mapping = mappings.Containing(address);
  if (mapping == nullptr || !mapping->value.is_anonymous ||
      mapping->end() < address + size)
    return untouched;
  const Descriptor page_map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  // A sandbox may answer with zeros for every page, even the stack's.
  if (HasNoPages(page_map, AddressOf(&page_map), 1)) return untouched;
  for (uint64_t i = 0; i < untouched.size(); ++i) {
    untouched[i] =
        HasNoPages(page_map, address + i * kChunkSize, ChunkLength(size, i));
  }
  return untouched;
}

}  // namespace omprr
