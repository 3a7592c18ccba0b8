#ifndef OMPRR_RECORDER_SNAPSHOT_REGION_SURVEYS_H_
#define OMPRR_RECORDER_SNAPSHOT_REGION_SURVEYS_H_

#include <cstdint>
#include <deque>
#include <span>

#include "recorder/snapshot/reachable_memory.h"
#include "runtime/survey/survey.h"

namespace omprr {

// The surveys of a launch's regions at one moment, before or after its kernel.
class RegionSurveys {
 public:
  enum class Purpose : uint8_t { kStoringInputs, kStoringOutputs, kHashing };

  RegionSurveys(const SnapshotSource& source, AddressSpace& space,
                const ReachableMemory& reach, Purpose purpose)
      : source_(source), space_(space), reach_(reach), purpose_(purpose) {}

  // It has no chunks if the region is better read whole.
  const Survey& Of(uint32_t region);

 private:
  // All the regions that have been found since, so that threads or a GPU's
  // warps can share them.
  void SurveyNewRegions();
  bool IsWorthThreads(const ReachableMemory::Region& region) const;
  bool IsForGpu(const ReachableMemory::Region& region) const;
  void SurveyWith(const AddressFilter& filter,
                  std::span<const uint32_t> regions);

  const SnapshotSource& source_;
  AddressSpace& space_;
  const ReachableMemory& reach_;
  Purpose purpose_;
  std::deque<Survey> surveys_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_REGION_SURVEYS_H_
