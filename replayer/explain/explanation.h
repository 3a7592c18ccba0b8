#ifndef OMPRR_REPLAYER_EXPLAIN_EXPLANATION_H_
#define OMPRR_REPLAYER_EXPLAIN_EXPLANATION_H_

// Turns differences into something that a person can act on.

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/plan/planner.h"
#include "replayer/replay.pb.h"

namespace omprr {

// "sign_of_zero". These appear in JSON, and never change.
std::string KindName(pb::Difference::Kind kind);

void AddHints(const LaunchPlan& plan, std::vector<pb::Difference>& differences);

// "launch 3 (step_l14, heat.c:14)"
std::string NameLaunch(uint64_t index, const pb::Kernel& kernel);

// Collects, launch by launch, the sentences that a report leads with.
class Headlines {
 public:
  // Looks for a NaN or an infinity that the reference's kernel produced.
  absl::Status AddReference(CaptureReader& capture, const LaunchPlan& plan,
                            const std::string& device);

  // The outcome on one device. `passes` is false if the policy does not allow
  // it.
  void Add(uint64_t index, const pb::Kernel& kernel, const std::string& device,
           pb::Verdict verdict, bool passes,
           const std::vector<pb::Difference>& differences);

  std::vector<std::string> sentences() const;

 private:
  void NoteNonFinite(const std::string& launch, const std::string& device,
                     const std::string& variable, int64_t index);

  std::optional<std::string> divergence_;
  std::optional<std::string> non_finite_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_EXPLANATION_H_
