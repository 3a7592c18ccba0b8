#ifndef OMPRR_REPLAYER_PLAN_PLAN_H_
#define OMPRR_REPLAYER_PLAN_PLAN_H_

#include <memory>
#include <optional>
#include <vector>

#include "replayer/plan/plan.pb.h"
#include "replayer/verdict/evidence.h"

namespace omprr {

class ModuleCode;
struct ImageLayout;

// Everything about a replay that can be settled before the kernel runs. It is
// made once, and nothing changes it afterwards.
struct Plan {
  // What the worker is sent. `code` is as message.images.
  pb::Plan message;
  std::vector<std::shared_ptr<const pb::Code>> code;

  // What is known already.
  Dossier evidence;
  // What would explain a fault or a mismatch, and means nothing without one.
  std::vector<Evidence> suspicions;

  // The kernel that runs, and the --image build that it comes from, if any.
  pb::Kernel kernel;
  const ModuleCode* substitute = nullptr;
  uint64_t image_hash = 0;
  const ImageLayout* layout = nullptr;
  // The level that the user chose, now or in the replay that wrote the file.
  std::optional<int> opt_level;
  // The very code that gave the recorded outputs.
  bool is_recorded_code = false;
  // That, or its twin for another target.
  bool is_recorded_build = false;
  // Those of the recorded image and of this one. Empty if unknown.
  std::string recorded_compiler;
  std::string compiler;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_PLAN_H_
