#include "recorder/snapshot/region_reader.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {

std::string_view RegionMemory::InPlace() const {
  if (!is_on_host || may_vanish || !unreadable.empty()) return {};
  return {static_cast<const char*>(PointerTo(extent.begin)), extent.size};
}

void RegionReader::Open(const RegionMemory& region) {
  region_ = &region;
  window_.Open(region.extent.size, region.is_on_host);
}

absl::Status RegionReader::Copy(uint64_t address, std::span<char> bytes) const {
  const RegionMemory& region = *region_;
  const Extent part = {address, bytes.size()};
  const auto slice = [&](uint64_t begin, uint64_t end) {
    return bytes.subspan(begin - part.begin, end - begin);
  };
  const auto read = [&](uint64_t begin, uint64_t end) {
    if (begin == end) return absl::OkStatus();
    return region.may_vanish || (region.is_on_host && !source_.is_cpu)
               ? ReadHostMemory(begin, slice(begin, end))
               : source_.memory.Read(begin, slice(begin, end));
  };
  uint64_t at = part.begin;
  for (auto gap =
           std::ranges::upper_bound(region.unreadable, at, {}, &Extent::end);
       gap != region.unreadable.end() && gap->begin < part.end(); ++gap) {
    const uint64_t begin = std::max(gap->begin, at);
    RETURN_IF_ERROR(read(at, begin));
    at = std::min(gap->end(), part.end());
    std::ranges::fill(slice(begin, at), '\0');
  }
  return read(at, part.end());
}

absl::StatusOr<std::string_view> RegionReader::Chunk(
    uint64_t index, ChunkWindow::Forecast will_want) {
  if (const std::string_view all = region_->InPlace(); !all.empty())
    return all.substr(index * kChunkSize, kChunkSize);
  return window_.Get(index, will_want,
                     [&](uint64_t offset, std::span<char> bytes) {
                       return Copy(region_->extent.begin + offset, bytes);
                     });
}

}  // namespace omprr
