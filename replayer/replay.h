#ifndef OMPRR_REPLAYER_REPLAY_H_
#define OMPRR_REPLAYER_REPLAY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/capture/capture_reader.h"
#include "replayer/session.h"
#include "runtime/kernel_filter.h"

namespace omprr {

struct ReplayOptions {
  SessionOptions session;
  // History indexes. By default, every captured launch.
  std::vector<uint64_t> launches;
  KernelFilter kernels;
  // Takes every shard_count-th of the selected launches.
  uint64_t shard_index = 0;
  uint64_t shard_count = 1;
  RunOptions run;
  // How many launches run at once. By default, what the machine allows.
  std::optional<int> jobs;
  std::string result_path;
  // For `omprr explain`: find the causes too, and write a policy if it has a
  // path.
  bool explains = false;
  std::string policy_path;
};

// Replays and verifies the selected launches.
pb::Report Replay(CaptureReader& capture, const ReplayOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPLAY_H_
