#include "replayer/result_file.h"

#include "base/status_macros.h"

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
  for (const pb::Module& module : capture.modules()) {
    for (const pb::Image& image : module.images()) {
      RETURN_IF_ERROR(result->Copy(image.contents()));
    }
    result->writer_.AddModule(module);
  }
  for (const pb::Kernel& kernel : capture.kernels()) {
    result->writer_.AddKernel(kernel);
  }
  return result;
}

absl::Status ResultFile::Copy(const pb::Contents& contents) {
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
    if (writer_.HasChunk(ChunkIdAt(contents, i))) continue;
    ASSIGN_OR_RETURN(const std::string_view chunk,
                     capture_.ReadChunk(contents, i));
    writer_.AddChunk(chunk);
  }
  return absl::OkStatus();
}

absl::Status ResultFile::CopyMemory(const pb::Inputs& inputs,
                                    const pb::Outputs* outputs) {
  for (const pb::Region& region : inputs.regions()) {
    RETURN_IF_ERROR(Copy(region.contents()));
  }
  for (int i = 0; outputs != nullptr && i < outputs->changes_size(); ++i) {
    RETURN_IF_ERROR(Copy(outputs->changes(i).contents()));
  }
  return absl::OkStatus();
}

uint32_t ResultFile::SubstituteId(const LaunchPlan& plan) {
  const auto [module, is_new_module] = module_ids_.try_emplace(plan.substitute);
  if (is_new_module) {
    pb::Module stored;
    stored.set_path(plan.substitute->path());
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
                             const pb::Device& device,
                             const Judgement& judgement) {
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
    RETURN_IF_ERROR(CopyMemory(*inputs, outputs));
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
