#ifndef OMPRR_REPLAYER_EXPLAIN_CHECKS_FINDING_TEXT_H_
#define OMPRR_REPLAYER_EXPLAIN_CHECKS_FINDING_TEXT_H_

// Words what the checks saw in a run, with the launch's names and types.

#include "replayer/plan/recorded_launch.h"
#include "replayer/run/run.pb.h"

namespace omprr {

class FindingWriter {
 public:
  using Sighting = pb::Checks::Sighting;

  // Both must outlive it.
  FindingWriter(const RecordedLaunch& launch, const pb::Placement& placement)
      : launch_(launch), placement_(placement) {}

  // All but the last two are errors.
  pb::Finding Race(const Sighting& sighting) const;
  pb::Finding UninitialisedRead(const Sighting& sighting) const;
  pb::Finding StaleRead(const Sighting& sighting) const;
  // Of the sighting's region, if it has one.
  pb::Finding OutOfBounds(const Sighting& sighting) const;
  // `host_address` is where the access would have led the recorded kernel.
  pb::Finding UnmappedPointer(const Sighting& sighting,
                              uint64_t host_address) const;
  pb::Finding NullPointer(const Sighting& sighting) const;
  pb::Finding SameValueRace(const Sighting& sighting) const;
  pb::Finding DroppedWrite(const Sighting& sighting) const;

 private:
  pb::Finding Begin(std::string_view kind, const Sighting& sighting) const;
  // "grid[3].x". `offset` is from the start of the region.
  std::string ElementAt(int region, int64_t offset) const;
  // "x[0:64]"
  std::string Bounds(int region) const;

  const RecordedLaunch& launch_;
  const pb::Placement& placement_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CHECKS_FINDING_TEXT_H_
