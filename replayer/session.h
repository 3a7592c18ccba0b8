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
#include "replayer/explain/derived_launch.h"
#include "replayer/explain/reruns.h"
#include "replayer/machine.h"
#include "replayer/report/report.pb.h"
#include "replayer/verdict/exit_status.h"
#include "runtime/device_selector.h"
#include "runtime/plugin_loader.h"

namespace omprr {

// Which code runs where.
struct SessionOptions {
  PluginOptions plugins;
  // By default, the kind of device that each launch was recorded on.
  std::optional<DeviceSelector> device;
  PlanOptions code;
  // By default, a minute more than 100 times the recorded time.
  std::optional<double> timeout_seconds;
  // Start no child, and launch no kernel that was not asked for.
  bool in_process = false;
  // Look for mistakes in the program too.
  bool sanitize = false;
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
  ChunkSink store;
};

// Runs launches of one capture, and gathers the evidence about each.
class Session {
 public:
  // It lasts no longer than the session.
  struct Outcome {
    const HistoryEntry* entry = nullptr;
    pb::Device device;
    // Each is absent if it did not come to that.
    std::optional<RecordedLaunch> launch;
    std::optional<Rig> rig;
    Investigation found;
    // For a launch that changed nothing: the same on derived inputs. Its
    // evidence is in `found` too.
    std::unique_ptr<Outcome> derived;
    // In that one, what makes its plans.
    std::unique_ptr<DerivedLaunch> derivation;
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
  // Under the policy.
  pb::Judgement Judge(const Outcome& outcome) const;

  // For further experiments.
  absl::StatusOr<Rig> SetUp(const Outcome& outcome, const pb::Device& device,
                            const PlanChoice& choice);
  // Where the recorded build may run in a launch that `device` replayed, from
  // the most like the recorded device.
  std::vector<pb::Device> DevicesLikeRecorded(const RecordedLaunch& launch,
                                              const pb::Device& device);
  // What --sanitize would have added to the outcome's dossier.
  std::vector<pb::Finding> FindMistakes(const Outcome& outcome);
  void ReleaseWorkers() { machine_.ReleaseWorkers(); }

  // How the compiler, the libraries or the device differ from the recorded
  // ones, in the order of the launches.
  std::vector<std::string> differences_in_setup() const;

 private:
  Session(CaptureReader& capture, const SessionOptions& options)
      : capture_(capture),
        options_(options),
        machine_(capture, options.plugins, options.in_process) {}

  const pb::Kernel& KernelOf(const HistoryEntry& entry) const {
    return capture_.kernels()[entry.launch.kernel_id()];
  }
  absl::Status Investigate(const RunOptions& run, Outcome& outcome);
  // On the first of the devices that can run it.
  std::optional<Rig> SetUpRecordedBuild(const Outcome& outcome,
                                        const std::vector<pb::Device>& devices);
  Investigation Rerun(const RunOptions& run, const Outcome& outcome);
  void NoteUnchanged(const RunOptions& run, Outcome& outcome);
  // Fails with the reason why they prove nothing either.
  absl::Status TryDerivedInputs(const RunOptions& run, Outcome& outcome);
  void CompareSetup(const RecordedLaunch& launch, const Rig& rig);

  CaptureReader& capture_;
  const SessionOptions& options_;
  Machine machine_;
  std::unique_ptr<Planner> planner_;
  std::set<uint32_t> kernels_with_effect_;
  // Each with the first launch that has it, and its place among that one's.
  std::map<std::string, std::pair<uint64_t, int>> differences_in_setup_;
};

// Ends the report of a replay or a sweep, and gives it its exit status. `error`
// is what stopped the command: Unavailable if there is no device, NotFound if
// there is nothing to verify, and otherwise a fault of usage or in a file.
void Conclude(const CaptureReader& capture, const SessionOptions& options,
              const absl::Status& error, Tally tally, pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_SESSION_H_
