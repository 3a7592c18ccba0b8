#ifndef OMPRR_REPLAYER_TOOLS_TUNE_H_
#define OMPRR_REPLAYER_TOOLS_TUNE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/capture/capture_reader.h"
#include "replayer/session.h"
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

// Runs one launch as recorded, and then with other teams and threads.
pb::Report Tune(CaptureReader& capture, const TuneOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_TUNE_H_
