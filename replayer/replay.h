#ifndef OMPRR_REPLAYER_REPLAY_H_
#define OMPRR_REPLAYER_REPLAY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture_reader.h"
#include "replayer/judge.h"
#include "runtime/device_selector.h"
#include "runtime/kernel_filter.h"
#include "runtime/plugin_loader.h"

namespace omprr {

struct ReplayOptions {
  PluginOptions plugins;
  // By default, the kind of device that each launch was recorded on.
  std::optional<DeviceSelector> device;
  // History indexes. By default, every captured launch.
  std::vector<uint64_t> launches;
  KernelFilter kernels;
  // Takes every shard_count-th of the selected launches.
  uint64_t shard_index = 0;
  uint64_t shard_count = 1;
  PlanOptions code;
  bool relocate = false;
  int repetitions = 1;
  // By default, a minute more than 100 times the recorded time.
  std::optional<double> timeout_seconds;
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
