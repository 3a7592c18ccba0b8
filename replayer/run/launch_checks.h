#ifndef OMPRR_REPLAYER_RUN_LAUNCH_CHECKS_H_
#define OMPRR_REPLAYER_RUN_LAUNCH_CHECKS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/checks/checks.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// Has a simulator check the launches that run while it lives.
class LaunchChecks {
 public:
  // Null if the request does not ask for that.
  static absl::StatusOr<std::unique_ptr<LaunchChecks>> Start(
      const StagedLaunch& launch);
  ~LaunchChecks() { launch_.device.Check(nullptr); }

  // Call it after the launch, even one that faulted.
  absl::StatusOr<pb::Checks> Results() const;

 private:
  explicit LaunchChecks(const StagedLaunch& launch) : launch_(launch) {}

  absl::Status AddRegion(int index);
  absl::Status AddSuspect(int index, checks::Mark mark,
                          checks::Sighting::Kind kind);

  const StagedLaunch& launch_;
  // Its variables are the regions.
  checks::Session session_;
  // The first byte with each mark in each region.
  std::vector<checks::Sighting> suspects_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_LAUNCH_CHECKS_H_
