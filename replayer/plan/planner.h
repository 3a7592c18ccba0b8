#ifndef OMPRR_REPLAYER_PLAN_PLANNER_H_
#define OMPRR_REPLAYER_PLAN_PLANNER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/plan/kernel_match.h"
#include "replayer/plan/module_code.h"
#include "replayer/plan/parameter_binding.h"
#include "replayer/verdict/policy.h"

namespace omprr {

// Everything about a replay that can be settled without a device.
struct LaunchPlan {
  struct Image {
    const pb::Module* module;
    const ModuleCode::Image* recorded;
    const ModuleCode::Image* code;

    // Or compiled from the same bitcode.
    bool is_same() const { return recorded->hash == code->hash; }
  };

  struct Variable {
    std::string name;
    const Type* type = nullptr;  // Of its elements, if known.
    int64_t origin = 0;          // Where element 0 lies in the region.
    // For a global: its symbol in the image that runs, or null if that has
    // none.
    const ImageSymbol* symbol = nullptr;
    bool keeps_new_initialiser = false;
    bool poisoned = false;
    Tolerance tolerance;
  };

  DifferenceFinder FinderFor(int region) const;

  const HistoryEntry* entry = nullptr;
  ModuleCode* recorded_code = nullptr;
  Signature signature;
  pb::Inputs inputs;
  std::optional<pb::Outputs> expected;
  // The kernel that runs, and the --image build that it comes from, if any.
  pb::Kernel kernel;
  ModuleCode* substitute = nullptr;
  // The level that the user chose, now or in the replay that wrote the file.
  std::optional<int> opt_level;
  // As inputs.images, inputs.regions and inputs.parameters.
  std::vector<Image> images;
  std::vector<Variable> variables;
  std::vector<const Type*> parameter_types;
  // For each of the kernel's parameters, an index into inputs.parameters.
  std::vector<int> parameter_order;
  pb::Clauses clauses;
  std::optional<pb::ThreadState> thread_state;
  // Whose limits fix the geometry: the recorded device, if it is of this kind.
  const pb::Device* like_device = nullptr;
  std::vector<std::string> notes;
  // Why matching outputs would prove too little.
  std::optional<std::string> doubt;
  // The doubt is about the inputs, so a mismatch or a fault proves nothing
  // either.
  bool inputs_in_doubt = false;
};

struct PlanOptions {
  std::string image;                                         // --image
  std::vector<std::pair<std::string, std::string>> kernels;  // --map-kernel
  std::vector<std::string> poison;                           // --poison
  std::optional<int> teams;                                  // --num-teams
  std::optional<int> threads;                                // --num-threads
  std::optional<int> opt_level;                              // --opt-level
  Policy* policy = nullptr;  // May be null. Must outlive the planner.
};

// Caches code, so plans last only as long as it does.
class Planner {
 public:
  // Fails if the options name something that is not there.
  static absl::StatusOr<Planner> Create(CaptureReader& capture,
                                        PlanOptions options);

  // For the plans that follow.
  void SetClauses(std::optional<int> teams, std::optional<int> threads) {
    options_.teams = teams;
    options_.threads = threads;
  }

  // Only the recorded memory, with its names, types and tolerances on `device`.
  // It runs no compiler, so bitcode gives it no types.
  absl::StatusOr<LaunchPlan> Describe(const HistoryEntry& entry,
                                      const pb::Device& device);

  // NotFound: there is no code to run. FailedPrecondition: running it would
  // prove nothing. DataLoss: the capture is damaged.
  absl::StatusOr<LaunchPlan> Plan(const HistoryEntry& entry,
                                  const pb::Device& device);

 private:
  Planner(CaptureReader& capture, PlanOptions options)
      : capture_(&capture), options_(std::move(options)) {}

  absl::StatusOr<ModuleCode*> Code(uint32_t module_id);
  absl::Status ChooseKernel(const pb::Device& device, LaunchPlan& plan);
  void ChooseGeometry(const pb::Device& device, LaunchPlan& plan) const;
  absl::Status ChooseImages(const pb::Device& device, LaunchPlan& plan);
  absl::Status AssignTypes(LaunchPlan& plan);
  absl::Status MatchGlobals(uint32_t image, LaunchPlan& plan);

  CaptureReader* capture_;
  PlanOptions options_;
  std::map<uint32_t, std::unique_ptr<ModuleCode>> modules_;
  std::unique_ptr<ModuleCode> rebuilt_;
  // For code that must be compiled. Absent until something is to run.
  std::optional<int> opt_level_;
  // From --map-kernel, by recorded kernel id.
  std::map<uint32_t, KernelMatch> mapped_;
  // By recorded kernel id and the device's architecture.
  std::map<std::pair<uint32_t, std::string>, absl::StatusOr<KernelMatch>>
      matches_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_PLANNER_H_
