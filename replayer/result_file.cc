#include "replayer/result_file.h"

#include "base/status_macros.h"
#include "formats/capture/copy.h"

namespace omprr {

ResultFile::ResultFile(CaptureReader& capture, std::string path,
                       PendingFile file, const pb::Process& process)
    : capture_(capture),
      path_(std::move(path)),
      file_(std::move(file)),
      writer_(file_.TakeDescriptor(), process),
      start_(std::chrono::steady_clock::now()) {}

absl::StatusOr<std::unique_ptr<ResultFile>> ResultFile::Create(
    CaptureReader& capture, const std::string& path) {
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
  pb::Process process = capture.process();
  process.set_is_result(true);
  std::unique_ptr<ResultFile> result(
      new ResultFile(capture, path, std::move(file), process));
  // Copied in order, modules and kernels keep their ids.
  for (pb::Module module : capture.modules()) {
    // The launches that need damaged code will say so.
    if (!CopyImages(capture, module, result->writer_).ok()) {
      module.clear_images();
    }
    result->writer_.AddModule(std::move(module));
  }
  for (const pb::Kernel& kernel : capture.kernels()) {
    result->writer_.AddKernel(kernel);
  }
  return result;
}

uint32_t ResultFile::SubstituteId(const LaunchPlan& plan) {
  const auto [module, is_new_module] = module_ids_.try_emplace(plan.substitute);
  if (is_new_module) {
    pb::Module stored;
    stored.set_path(plan.substitute->path());
    stored.set_mixed_builds(!plan.substitute->is_one_build());
    for (const ModuleCode::Image& image : plan.substitute->images()) {
      *stored.add_images() = writer_.AddImage(image.bytes);
    }
    module->second = writer_.AddModule(std::move(stored));
  }
  const auto [kernel, is_new_kernel] =
      kernel_ids_.try_emplace({module->second, plan.kernel.symbol()});
  if (is_new_kernel) {
    pb::Kernel stored = plan.kernel;
    stored.set_module_id(module->second);
    kernel->second = writer_.AddKernel(std::move(stored));
  }
  return kernel->second;
}

absl::Status ResultFile::Add(const HistoryEntry& entry, const LaunchPlan* plan,
                             const pb::Device& device, Judgement& judgement) {
  pb::Launch launch = entry.launch;
  launch.set_origin(pb::Launch::REPLAYED);
  launch.set_start_nanoseconds(
      (std::chrono::steady_clock::now() - start_).count());
  const auto [known, is_new] = device_ids_.try_emplace(DeviceName(device));
  if (is_new) known->second = writer_.AddDevice(device);
  launch.set_device_id(known->second);
  launch.clear_image_hash();
  launch.clear_inputs_offset();
  launch.clear_poisoned();
  launch.clear_geometry();
  launch.clear_opt_level();

  pb::Completion completion;
  completion.set_index(launch.index());
  completion.set_verdict(judgement.verdict);
  completion.set_reason(judgement.reason);
  if (entry.completion.has_value()) {
    *completion.mutable_caveats() = entry.completion->caveats();
  }

  pb::Inputs used;
  const pb::Inputs* inputs = nullptr;
  const pb::Outputs* outputs = nullptr;
  if (plan != nullptr && !judgement.damaged) {
    used = plan->inputs;
    if (plan->thread_state.has_value())
      *used.mutable_thread_state() = *plan->thread_state;
    inputs = &used;
    *launch.mutable_clauses() = plan->clauses;
    launch.set_image_hash(plan->images[0].code->hash);
    if (plan->opt_level.has_value()) launch.set_opt_level(*plan->opt_level);
    if (plan->substitute != nullptr) {
      launch.set_substitute_kernel_id(SubstituteId(*plan));
    }
    for (const LaunchPlan::Variable& variable : plan->variables) {
      if (variable.poisoned) launch.add_poisoned(variable.name);
    }
    if (judgement.run.has_value()) {
      outputs = &judgement.run->outputs();
      if (judgement.run->has_geometry())
        *launch.mutable_geometry() = judgement.run->geometry();
      completion.set_duration_nanoseconds(
          judgement.run->duration_nanoseconds());
    }
    // A launch that failed early may not have met the damage.
    if (const absl::Status copied =
            CopyMemory(capture_, *inputs, outputs, writer_);
        !copied.ok()) {
      judgement = {.verdict = pb::FAILED,
                   .reason = std::string(copied.message()),
                   .damaged = true};
      return Add(entry, plan, device, judgement);
    }
  }
  RETURN_IF_ERROR(WithContext(path_, writer_.BeginLaunch(launch, inputs)));
  return WithContext(path_, writer_.FinishLaunch(completion, inputs, outputs));
}

absl::Status ResultFile::Commit() {
  // What is missing from the capture is missing from its result too.
  if (capture_.CheckEnded().ok())
    RETURN_IF_ERROR(WithContext(path_, writer_.End()));
  return file_.Commit();
}

}  // namespace omprr
