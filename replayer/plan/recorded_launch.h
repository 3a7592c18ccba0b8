#ifndef OMPRR_REPLAYER_PLAN_RECORDED_LAUNCH_H_
#define OMPRR_REPLAYER_PLAN_RECORDED_LAUNCH_H_

// A launch as its file holds it, with the names and types of its memory.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/plan/module_code.h"
#include "replayer/plan/parameter_binding.h"
#include "replayer/verdict/difference.h"
#include "replayer/verdict/policy.h"

namespace omprr {

// The modules of one file, each read once.
class CaptureCode {
 public:
  explicit CaptureCode(CaptureReader& capture) : capture_(capture) {}

  CaptureReader& capture() const { return capture_; }

  // Until this is called, no compiler runs, so bitcode gives no types.
  void AllowCompiling(int opt_level) { opt_level_ = opt_level; }

  absl::StatusOr<ModuleCode*> Module(uint32_t id);

  // Tells the policy where the kernel is in its function, if a rule asks.
  void Introduce(const pb::Kernel& kernel, Policy& policy);

 private:
  CaptureReader& capture_;
  std::optional<int> opt_level_;
  std::map<uint32_t, std::unique_ptr<ModuleCode>> modules_;
};

struct RecordedLaunch {
  struct Variable {
    std::string name;
    Shape shape;
  };

  struct Options {
    // It gives types to variables that have none on this device. May be null.
    Policy* policy = nullptr;
    const pb::Device* device = nullptr;
    // Read memory, to give types to what only stored pointers lead to.
    bool follows_pointers = true;
  };

  // It lasts as long as `code` and `entry`.
  static absl::StatusOr<RecordedLaunch> Read(CaptureCode& code,
                                             const HistoryEntry& entry,
                                             const Options& options);

  // The recorder knows no types, and can take numbers for an address.
  bool MayHoldAddress(const std::string& name) const;

  const HistoryEntry* entry = nullptr;
  const pb::Kernel* kernel = nullptr;
  const pb::Device* device = nullptr;
  ModuleCode* code = nullptr;
  bool has_unified_memory = false;
  Signature signature;
  pb::Inputs inputs;
  std::optional<pb::Outputs> outputs;
  // As inputs.regions.
  std::vector<Variable> variables;
  // The regions that hold only the descriptor of a Fortran array.
  std::set<int> descriptors;
  // The types of arrays whose bounds are this launch's.
  std::vector<std::shared_ptr<const Type>> own_types;

  const Type* ParameterType(int index) const {
    return signature.has_value() ? (*signature)[index].type : nullptr;
  }
};

// The memory that a parameter points at. A literal can be a device pointer too.
std::optional<pb::Target> TargetOf(const pb::Parameter& parameter,
                                   const pb::Inputs& inputs);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_RECORDED_LAUNCH_H_
