#include "recorder/snapshot/region_reader.h"

#include <algorithm>
#include <span>

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {

std::string_view RegionReader::InPlace(const RegionMemory& region) const {
  if (!region.is_on_host || region.may_vanish || !region.unreadable.empty())
    return {};
  return {static_cast<const char*>(PointerTo(region.extent.begin)),
          region.extent.size};
}

absl::Status RegionReader::Copy(const RegionMemory& region, Extent part) {
  buffer_.resize(part.size);
  const auto slice = [&](uint64_t begin, uint64_t end) {
    return std::span(buffer_).subspan(begin - part.begin, end - begin);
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

absl::Status RegionReader::ForEachChunk(const RegionMemory& region,
                                        Visitor visit) {
  const std::string_view in_place = InPlace(region);
  const auto [address, size] = region.extent;
  for (uint64_t start = 0; start < size; start += kCopySize) {
    const uint64_t length = std::min(kCopySize, size - start);
    if (in_place.empty()) {
      RETURN_IF_ERROR(Copy(region, {address + start, length}));
    }
    const std::string_view bytes =
        in_place.empty() ? buffer_ : in_place.substr(start, length);
    for (uint64_t at = 0; at < length; at += kChunkSize) {
      RETURN_IF_ERROR(visit(start + at, bytes.substr(at, kChunkSize)));
    }
  }
  return absl::OkStatus();
}

}  // namespace omprr
