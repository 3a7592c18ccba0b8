#ifndef OMPRR_REPLAYER_RUN_WORKER_H_
#define OMPRR_REPLAYER_RUN_WORKER_H_

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "replayer/plan/plan.h"
#include "replayer/run/child_process.h"
#include "replayer/run/run.pb.h"

namespace omprr {

using ChunkSink = std::function<void(std::string_view)>;

// What came of one request.
struct Attempt {
  // Takes in an event of the worker's, and returns whether it was the last.
  bool Hear(const pb::Event& event, const ChunkSink& store);
  // A driver's code must not pass for a hang or a death.
  void Fail(absl::StatusCode code, std::string_view message);

  // It ran to the end, and stayed within its variables.
  bool is_clean() const { return run.ok() && !run->has_stray_write(); }
  bool matches() const {
    return is_clean() &&
           std::ranges::none_of(run->differences(),
                                &pb::Difference::beyond_tolerance);
  }

  pb::Request request;
  // Present if the kernel was started.
  std::optional<pb::Placement> placement;
  // DeadlineExceeded if it hung. Aborted if the worker died, as `death` says.
  absl::StatusOr<pb::Run> run = absl::UnknownError("it has not run");
  std::optional<Death> death;
  // Of a fault or a stray write, where it is known.
  std::optional<uint64_t> bad_address;
  // Of a fault, as in "heat.c:12", or "".
  std::string fault_place;
  pb::Checks checks;
};

// Runs plans on one device.
class Worker {
 public:
  virtual ~Worker() = default;

  // The timeout is for the kernel alone.
  virtual Attempt Run(const Plan& plan, const pb::Request& request,
                      std::chrono::duration<double> timeout,
                      const ChunkSink& store) = 0;

  // Lets go of the code that it has loaded. It can still be used.
  virtual void Release() {}
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_WORKER_H_
