#ifndef OMPRR_REPLAYER_SESSION_H_
#define OMPRR_REPLAYER_SESSION_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/explain/judge.h"
#include "replayer/run/devices.h"
#include "replayer/run/in_process_worker.h"
#include "runtime/device_selector.h"
#include "runtime/plugin_loader.h"

namespace omprr {

// Which code runs where.
struct SessionOptions {
  PluginOptions plugins;
  // By default, the kind of device that each launch was recorded on.
  std::optional<DeviceSelector> device;
  // Its teams and threads are replaced by those of each run.
  PlanOptions code;
  // By default, a minute more than 100 times the recorded time.
  std::optional<double> timeout_seconds;
  // Start no child, and launch no kernel that was not asked for.
  bool in_process = false;
};

// How one launch runs.
struct RunOptions {
  // Present to replace the recorded clause.
  std::optional<int> teams;
  std::optional<int> threads;
  bool relocate = false;
  int repetitions = 1;
  // As in pb::Request.
  bool count_threads = false;
  bool stay_warm = false;
  // Gets the chunks of the outputs that the capture lacks. May be null.
  Worker::ChunkSink store;
};

// Gives launches of one capture their verdicts, under the policy. The process
// must have only one thread.
class Session {
 public:
  struct Outcome {
    pb::Device device;
    // Absent if it did not come to that. It lasts as long as the session.
    std::optional<LaunchPlan> plan;
    Judgement judgement;
  };

  // Both arguments must outlive it.
  static absl::StatusOr<std::unique_ptr<Session>> Create(
      CaptureReader& capture, const SessionOptions& options);

  // A selected launch that changed something vouches for those of its kernel
  // that did not, even from another shard.
  void NoteEffect(const HistoryEntry& entry);

  // Finds whatever would stop these launches, before any kernel runs.
  // Unavailable: there is no device.
  absl::Status Prepare(const std::vector<const HistoryEntry*>& entries);

  absl::StatusOr<pb::Device> DeviceFor(const HistoryEntry& entry);
  const pb::Device& RecordedDevice(const HistoryEntry& entry) const;

  absl::StatusOr<Outcome> Run(const HistoryEntry& entry, const RunOptions& run);

  // How the compiler, the libraries or the device differ from the recorded
  // ones.
  const std::vector<std::string>& differences_in_setup() const {
    return differences_in_setup_;
  }

 private:
  Session(CaptureReader& capture, const SessionOptions& options,
          Planner planner);

  Worker& WorkerFor(const pb::Device& device);
  JudgeOptions JudgeOptionsFor(const HistoryEntry& entry,
                               const pb::Device& device,
                               const RunOptions& run) const;
  void WeighUnchanged(const LaunchPlan& plan, const pb::Device& device,
                      const RunOptions& run, Judgement& judgement) const;
  void CompareSetup(const LaunchPlan& plan, const pb::Device& device);

  CaptureReader& capture_;
  const SessionOptions& options_;
  Planner planner_;
  LoadedBackends own_backends_;
  DeviceList devices_;
  std::map<std::string, std::unique_ptr<Worker>> workers_;
  std::set<uint32_t> kernels_with_effect_;
  std::vector<std::string> differences_in_setup_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_SESSION_H_
