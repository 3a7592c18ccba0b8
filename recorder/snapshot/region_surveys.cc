#include "recorder/snapshot/region_surveys.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace omprr {

const Survey& RegionSurveys::Of(uint32_t region) {
  if (region >= surveys_.size()) SurveyNewRegions();
  return surveys_[region];
}

bool RegionSurveys::IsWorthThreads(
    const ReachableMemory::Region& region) const {
  // New memory will be copied and hashed anyway.
  const bool is_new = purpose_ == Purpose::kStoringInputs &&
                      region.allocation != nullptr &&
                      region.allocation->last_chunk_ids.empty();
  return !is_new && region.memory.InPlace().size() >= kChunkSize;
}

bool RegionSurveys::IsForGpu(const ReachableMemory::Region& region) const {
  return !region.memory.is_on_host &&
         source_.memory.GpuSurveys(
             region.memory.extent,
             region.allocation != nullptr && region.allocation->is_external);
}

void RegionSurveys::SurveyWith(const AddressFilter& filter,
                               std::span<const uint32_t> regions) {
  const SurveyRequest request = {&filter, purpose_ == Purpose::kHashing};
  std::vector<std::string_view> on_host;
  std::vector<Extent> on_gpu;
  for (const uint32_t index : regions) {
    const ReachableMemory::Region& region = reach_.regions()[index];
    if (IsWorthThreads(region)) {
      on_host.push_back(region.memory.InPlace());
    } else {
      on_gpu.push_back(region.memory.extent);
    }
  }
  std::vector<Survey> of_host = SurveyOnHost(on_host, request);
  std::vector<Survey> of_gpu;
  if (!on_gpu.empty()) of_gpu = source_.memory.SurveyOnGpu(on_gpu, request);
  auto next_of_host = of_host.begin();
  auto next_of_gpu = of_gpu.begin();
  for (const uint32_t index : regions) {
    surveys_[index] =
        std::move(IsWorthThreads(reach_.regions()[index]) ? *next_of_host++
                                                          : *next_of_gpu++);
  }
}

// The exact filter costs a reading of the process's mappings, which a launch
// with only floating-point arrays can do without.
void RegionSurveys::SurveyNewRegions() {
  std::vector<uint32_t> regions;
  bool needs_filter = space_.has_filter();
  for (; surveys_.size() < reach_.regions().size(); surveys_.emplace_back()) {
    const ReachableMemory::Region& region = reach_.regions()[surveys_.size()];
    if (!IsWorthThreads(region) && !IsForGpu(region)) continue;
    regions.push_back(surveys_.size());
    needs_filter |= region.allocation == nullptr ||
                    region.allocation->has_address_like_words;
  }
  if (!needs_filter && !regions.empty()) {
    SurveyWith(AddressFilter::Widest(), regions);
    std::erase_if(regions, [&](uint32_t index) {
      return std::ranges::all_of(surveys_[index].chunks,
                                 &SurveyedChunk::is_plain);
    });
    for (const uint32_t index : regions)
      reach_.regions()[index].allocation->has_address_like_words = true;
  }
  if (!regions.empty()) SurveyWith(space_.filter(), regions);
}

}  // namespace omprr
