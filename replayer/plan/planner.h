#ifndef OMPRR_REPLAYER_PLAN_PLANNER_H_
#define OMPRR_REPLAYER_PLAN_PLANNER_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/plan/globals.h"
#include "replayer/plan/plan.h"
#include "replayer/plan/rebuilt_kernels.h"
#include "replayer/plan/recorded_launch.h"

namespace omprr {

struct PlanOptions {
  std::string image;                                         // --image
  std::vector<std::pair<std::string, std::string>> kernels;  // --map-kernel
  std::vector<std::string> poison;                           // --poison
  std::optional<int> opt_level;                              // --opt-level
  Policy* policy = nullptr;  // May be null. Must outlive the planner.
};

// What differs between the plans for one launch.
struct PlanChoice {
  // Present to replace the recorded clause.
  std::optional<int> teams;
  std::optional<int> threads;
  // Leave out --image and --opt-level, to see what the recorded build does.
  bool recorded_build = false;
  // A traced copy of the kernel, to run in its place. It outlives the planner.
  const ModuleCode::Image* traced = nullptr;
};

// Loads images on this machine's devices, for the planner to look at.
class ImageProbe {
 public:
  virtual ~ImageProbe() = default;

  // Those on which the recorded build may be tried in place of `device`.
  virtual std::vector<pb::Device> StandIns(const RecordedLaunch& launch,
                                           const pb::Device& device) = 0;
  virtual absl::StatusOr<pb::InitialState> Load(const pb::Code& code,
                                                const pb::Device& device) = 0;
};

// Caches code, so plans last only as long as it does.
class Planner {
 public:
  // Fails if the options name something that is not there.
  static absl::StatusOr<std::unique_ptr<Planner>> Create(CaptureReader& capture,
                                                         PlanOptions options,
                                                         ImageProbe& probe);

  CaptureCode& code() { return code_; }
  // Those that are to run: the ones of --image, or else the capture's.
  std::vector<ImageDescription> Images() const;

  absl::StatusOr<RecordedLaunch> Describe(const HistoryEntry& entry,
                                          const pb::Device& device);

  // NotFound: there is no code to run. FailedPrecondition: running it would
  // prove nothing. DataLoss: the capture is damaged.
  absl::StatusOr<Plan> Make(const RecordedLaunch& launch,
                            const pb::Device& device, const PlanChoice& choice);

 private:
  using Image = ModuleCode::Image;

  Planner(CaptureReader& capture, PlanOptions options, ImageProbe& probe)
      : capture_(capture),
        code_(capture),
        options_(std::move(options)),
        probe_(probe) {}

  // Returns the level if it was chosen, and not just the default.
  std::optional<int> SetOptLevel(const pb::Launch& launch, bool recorded_build);
  // Returns the module that the kernel is from.
  absl::StatusOr<ModuleCode*> ChooseKernel(const RecordedLaunch& launch,
                                           const pb::Device& device,
                                           const PlanChoice& choice,
                                           Plan& plan);
  absl::StatusOr<ImagePair> ChooseImage(const RecordedLaunch& launch, int index,
                                        const pb::Device& device,
                                        ModuleCode& kernel_module,
                                        const Plan& plan);
  void AddVariables(const RecordedLaunch& launch, const pb::Device& device,
                    const std::vector<int>& order, Plan& plan) const;
  std::shared_ptr<const pb::Code> CodeFor(const ImagePair& pair,
                                          const pb::Module& module);
  // Null if it does not load there.
  const InitialValues* LoadedValues(const Image& image,
                                    const pb::Device& device);
  const InitialValues& OldValues(const RecordedLaunch& launch,
                                 const Image& recorded,
                                 const pb::Device& device);
  const InitialValues& StoredValues(const Image& image);

  CaptureReader& capture_;
  CaptureCode code_;
  PlanOptions options_;
  ImageProbe& probe_;
  std::unique_ptr<RebuiltKernels> rebuilt_;
  // By the recorded image and the one that runs.
  std::map<std::pair<const Image*, const Image*>,
           std::shared_ptr<const pb::Code>>
      sent_code_;
  std::map<const Image*, std::optional<InitialValues>> loaded_values_;
  std::map<const Image*, InitialValues> stored_values_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_PLANNER_H_
