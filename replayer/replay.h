#ifndef OMPRR_REPLAYER_REPLAY_H_
#define OMPRR_REPLAYER_REPLAY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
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
  std::string result_path;
};

struct LaunchReport {
  const HistoryEntry* entry;
  pb::Device device;
  Judgement judgement;
};

struct ReplayReport {
  std::vector<std::string> headlines;
  std::vector<LaunchReport> launches;
  // How the compiler, the libraries or the device differ from the recorded
  // ones.
  std::vector<std::string> differences_in_setup;

  // The launches whose outputs match, as far as the policy asks.
  uint64_t VerifiedCount() const;
};

// Replays and verifies the selected launches. The process must have only one
// thread.
//
// Unavailable: there is no device. NotFound: there is nothing to verify. Any
// other error is one of usage, or in a file.
absl::StatusOr<ReplayReport> Replay(CaptureReader& capture,
                                    const ReplayOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPLAY_H_
