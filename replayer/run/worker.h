#ifndef OMPRR_REPLAYER_RUN_WORKER_H_
#define OMPRR_REPLAYER_RUN_WORKER_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "replayer/plan/planner.h"
#include "replayer/replay.pb.h"
#include "replayer/run/child_process.h"
#include "runtime/plugin_loader.h"

namespace omprr {

// What came of one request.
struct Attempt {
  pb::Request request;
  // Present if the kernel was started.
  std::optional<pb::Placement> placement;
  // DeadlineExceeded if it hung. Aborted if the worker died, as `death` says.
  absl::StatusOr<pb::Run> run;
  std::optional<Death> death;

  // It ran to the end, and stayed within its variables.
  bool is_clean() const { return run.ok() && !run->has_stray_write(); }
  bool matches() const {
    return is_clean() && VerdictOf(run->differences()) != pb::DIFFERENT;
  }
};

// For Attempt::run, where a driver's code must not pass for a hang or a death.
absl::Status RunFailure(absl::StatusCode code, std::string_view message);

// Runs launches on one device.
class Worker {
 public:
  using ChunkSink = std::function<void(std::string_view)>;

  virtual ~Worker() = default;

  // The timeout is for the kernel alone.
  virtual Attempt Run(const pb::Request& request,
                      std::chrono::duration<double> timeout,
                      const ChunkSink& store) = 0;
};

// Uses a child process, so that a fault or a hang costs one launch.
std::unique_ptr<Worker> NewChildWorker(CaptureReader& capture, Planner& planner,
                                       PluginOptions plugins,
                                       pb::Device device);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_WORKER_H_
