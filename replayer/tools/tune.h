#ifndef OMPRR_REPLAYER_TOOLS_TUNE_H_
#define OMPRR_REPLAYER_TOOLS_TUNE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/session.h"
#include "replayer/tools/ranking.h"
#include "replayer/tools/sweep.h"

namespace omprr {

struct TuneOptions {
  SessionOptions session;
  uint64_t launch = 0;
  // Empty for ranges that suit the device and the kernel.
  std::vector<ClauseValue> teams;
  std::vector<ClauseValue> threads;
  int warmup = 2;
  // By default 10, and 2 on a simulator.
  std::optional<int> repetitions;
};

struct TuneReport {
  const HistoryEntry* entry = nullptr;
  pb::Device device;
  int warmup = 0;
  int repetitions = 0;
  // As Rank leaves them. A simulator's have no times.
  std::vector<Measurement> measurements;
  std::vector<std::string> notes;

  // Null if nothing can be recommended.
  const Measurement* Recommended() const;
};

// Runs one launch as recorded, and then with other teams and threads. Fails as
// Replay does.
absl::StatusOr<TuneReport> Tune(CaptureReader& capture,
                                const TuneOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_TUNE_H_
