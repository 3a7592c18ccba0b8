#ifndef OMPRR_REPLAYER_EXPLAIN_HEADLINES_H_
#define OMPRR_REPLAYER_EXPLAIN_HEADLINES_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "replayer/plan/recorded_launch.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// The first element in which the recorded kernel left a NaN or an infinity in
// place of a number.
absl::StatusOr<std::optional<std::string>> FindRecordedNonFinite(
    CaptureReader& capture, const RecordedLaunch& launch);

// Collects, launch by launch, the sentences that a report leads with.
class Headlines {
 public:
  // Looks for a NaN or an infinity that the reference's kernel produced.
  absl::Status AddReference(CaptureReader& capture,
                            const RecordedLaunch& launch,
                            const std::string& device);

  // The outcome on one device.
  void Add(uint64_t index, const pb::Kernel& kernel, const std::string& device,
           const pb::Judgement& judgement);

  void AddTo(pb::Report& report) const;

 private:
  void NoteNonFinite(const std::string& launch, const std::string& device,
                     const std::string& element);

  std::optional<std::string> divergence_;
  std::optional<std::string> non_finite_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_HEADLINES_H_
