#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_TRACED_SIDE_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_TRACED_SIDE_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "replayer/explain/causes/side.h"
#include "replayer/explain/rig.h"
#include "replayer/explain/trace/traced_code.h"
#include "replayer/plan/planner.h"

namespace omprr {

// Traces and compiles each variant of a kernel once. Plans point into it.
class TracedBuilds {
 public:
  struct Build {
    pb::Listing listing;
    std::unique_ptr<ModuleCode::Image> image;
  };

  // `folder` holds the compiler plugin.
  explicit TracedBuilds(std::string folder) : folder_(std::move(folder)) {}

  // For the plan's kernel.
  const absl::StatusOr<Build>& For(const Plan& plan, pb::TraceJob job);
  uint64_t nanoseconds_compiling() const { return nanoseconds_; }

 private:
  absl::StatusOr<Build> Make(const Plan& plan, const pb::TraceJob& job) const;

  std::string folder_;
  // By the image's hash, and the job.
  std::map<std::pair<uint64_t, std::string>, absl::StatusOr<Build>> builds_;
  uint64_t nanoseconds_ = 0;
};

class TracedSide : public Side {
 public:
  // Sets up this side's build on its device, with these choices added.
  using RigMaker = std::function<absl::StatusOr<Rig>(PlanChoice)>;

  // Fails if the untraced kernel cannot be planned.
  static absl::StatusOr<std::unique_ptr<TracedSide>> Create(
      std::string name, RigMaker make_rig, pb::Request request,
      TracedBuilds& builds);

  const std::string& name() const override { return name_; }
  const pb::Device& device() const override { return rig_.device; }
  bool is_varied() const override { return request_.has_varied_instructions(); }
  // Only if CanTrace.
  const pb::Listing& listing() const override {
    return builds_.For(rig_.plan, {})->listing;
  }
  const Attempt& Untraced() override;
  Observation Run(const Experiment& experiment) override;

  // The message says what to do.
  absl::Status CanTrace() const { return builds_.For(rig_.plan, {}).status(); }
  const Rig& rig() const { return rig_; }
  const pb::Request& request() const { return request_; }
  Attempt RunUntracedOnOneThread();

 private:
  TracedSide(std::string name, RigMaker make_rig, pb::Request request,
             TracedBuilds& builds, Rig rig)
      : name_(std::move(name)),
        make_rig_(std::move(make_rig)),
        request_(std::move(request)),
        builds_(builds),
        rig_(std::move(rig)) {}

  absl::StatusOr<Rig> RigFor(const Experiment& experiment);

  std::string name_;
  RigMaker make_rig_;
  pb::Request request_;
  TracedBuilds& builds_;
  Rig rig_;
  std::optional<Attempt> untraced_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_TRACED_SIDE_H_
