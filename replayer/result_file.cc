#include "replayer/result_file.h"

#include "base/status_macros.h"
#include "formats/capture/copy.h"

namespace omprr {
namespace {

const pb::Outputs* OutputsOf(const Session::Outcome& outcome) {
  const absl::StatusOr<pb::Run>& run = outcome.found.attempt.run;
  return run.ok() ? &run->outputs() : nullptr;
}

}  // namespace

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
  for (const pb::DroppedWrite& write : capture.index().index.dropped_writes())
    result->writer_.AddDroppedWrite(write);
  return result;
}

uint32_t ResultFile::SubstituteId(const Plan& plan) {
  const auto [module, is_new_module] = module_ids_.try_emplace(plan.substitute);
  if (is_new_module) {
    pb::Module stored;
    stored.set_path(plan.substitute->path());
    if (const std::optional<bool> is_library = plan.substitute->is_library())
      stored.set_is_library(*is_library);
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

absl::Status ResultFile::CopyMemoryOf(const Session::Outcome& outcome) {
  if (!outcome.rig.has_value()) return absl::OkStatus();
  return CopyMemory(capture_, outcome.launch->inputs, OutputsOf(outcome),
                    writer_);
}

pb::Launch ResultFile::Describe(const Session::Outcome& outcome,
                                bool is_planned) {
  const pb::Device& device = outcome.device;
  pb::Launch launch = outcome.entry->launch;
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
  if (!is_planned) return launch;

  const Plan& plan = outcome.rig->plan;
  *launch.mutable_clauses() = plan.message.clauses();
  launch.set_image_hash(plan.image_hash);
  if (plan.opt_level.has_value()) launch.set_opt_level(*plan.opt_level);
  if (plan.substitute != nullptr)
    launch.set_substitute_kernel_id(SubstituteId(plan));
  for (const pb::Plan::Variable& variable : plan.message.variables()) {
    if (variable.poisoned()) launch.add_poisoned(variable.name());
  }
  const absl::StatusOr<pb::Run>& run = outcome.found.attempt.run;
  if (run.ok() && run->has_geometry())
    *launch.mutable_geometry() = run->geometry();
  return launch;
}

absl::Status ResultFile::Add(const Session::Outcome& outcome,
                             const pb::Judgement& judgement) {
  const bool is_planned =
      outcome.rig.has_value() && !outcome.found.dossier.Has(pb::DAMAGED_FILE);
  const pb::Launch launch = Describe(outcome, is_planned);
  pb::Completion completion;
  completion.set_index(launch.index());
  completion.set_verdict(judgement.verdict());
  completion.set_reason(judgement.reason());
  if (judgement.has_reason_code())
    completion.set_reason_code(ReasonCode(judgement.reason_code()));
  *completion.mutable_evidence() = judgement.evidence();
  *completion.mutable_findings() = judgement.findings();
  if (outcome.entry->completion.has_value())
    *completion.mutable_caveats() = outcome.entry->completion->caveats();

  pb::Inputs used;
  if (is_planned) {
    used = outcome.launch->inputs;
    if (const pb::Plan& plan = outcome.rig->plan.message;
        plan.has_thread_state())
      *used.mutable_thread_state() = plan.thread_state();
  }
  const pb::Inputs* inputs = is_planned ? &used : nullptr;
  const pb::Outputs* outputs = is_planned ? OutputsOf(outcome) : nullptr;
  if (outputs != nullptr)
    completion.set_duration_nanoseconds(
        outcome.found.attempt.run->duration_nanoseconds());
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
