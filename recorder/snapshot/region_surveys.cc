#include "recorder/snapshot/region_surveys.h"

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

void RegionSurveys::SurveyNewRegions() {
  std::vector<std::string_view> pieces;
  std::vector<Survey*> slots;
  while (surveys_.size() < reach_.regions().size()) {
    const ReachableMemory::Region& region = reach_.regions()[surveys_.size()];
    const RegionMemory& memory = region.memory;
    Survey& survey = surveys_.emplace_back();
    if (IsWorthThreads(region)) {
      pieces.push_back(memory.InPlace());
      slots.push_back(&survey);
    } else if (!memory.is_on_host &&
               source_.memory.GpuSurveys(memory.extent,
                                         region.allocation != nullptr &&
                                             region.allocation->is_external)) {
      survey = source_.memory.SurveyOnGpu(memory.extent, Request())
                   .value_or(Survey());
    }
  }
  if (pieces.empty()) return;
  std::vector<Survey> found = SurveyOnHost(pieces, Request());
  for (size_t i = 0; i < found.size(); ++i) *slots[i] = std::move(found[i]);
}

}  // namespace omprr
