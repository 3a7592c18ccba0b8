#include "replayer/tools/extract.h"

#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "formats/capture/copy.h"
#include "replayer/plan/launch_selection.h"

namespace omprr {
namespace {

// Each field is named, so that a new one stays out until it is known to be fit
// to share.
pb::Process Anonymous(const pb::Process& recorded) {
  pb::Process process;
  if (!recorded.command().empty())
    process.add_command(std::string(Basename(recorded.command(0))));
  for (const std::string& assignment : recorded.environment()) {
    // Tools and files play no part in a replay.
    if (!assignment.starts_with("OMP_TOOL") &&
        assignment.find('/') == std::string::npos) {
      process.add_environment(assignment);
    }
  }
  process.set_offload_runtime(recorded.offload_runtime());
  process.set_stack_limit(recorded.stack_limit());
  process.set_is_result(recorded.is_result());
  process.set_is_extract(true);
  if (recorded.has_new_memory()) process.set_new_memory(recorded.new_memory());
  return process;
}

// Copies what a launch refers to, and gives it new ids.
class Extractor {
 public:
  Extractor(CaptureReader& capture, std::string path, Descriptor file)
      : capture_(capture),
        path_(std::move(path)),
        extract_{.process = Anonymous(capture.process())},
        writer_(std::move(file), extract_.process,
                CaptureWriter::Aim::kSmallest) {}

  absl::StatusOr<Extract> Write(const HistoryEntry& entry) {
    extract_.entry = &entry;
    pb::Inputs& inputs = extract_.inputs;
    ASSIGN_OR_RETURN(inputs, capture_.ReadInputs(entry));
    std::optional<pb::Outputs> outputs;
    if (entry.has_outputs()) {
      ASSIGN_OR_RETURN(outputs, capture_.ReadOutputs(entry, inputs));
    }
    for (pb::LoadedImage& image : *inputs.mutable_images()) {
      ASSIGN_OR_RETURN(const uint32_t module, CopyModule(image.module_id()));
      image.set_module_id(module);
    }
    ASSIGN_OR_RETURN(const pb::Launch launch, Renumbered(entry.launch));
    RETURN_IF_ERROR(
        CopyMemory(capture_, inputs, outputs ? &*outputs : nullptr, writer_));
    RETURN_IF_ERROR(WithContext(path_, writer_.BeginLaunch(launch, &inputs)));
    if (entry.completion.has_value()) {
      RETURN_IF_ERROR(WithContext(
          path_, writer_.FinishLaunch(*entry.completion, &inputs,
                                      outputs ? &*outputs : nullptr)));
    }
    for (const pb::DroppedWrite& write :
         capture_.index().index.dropped_writes()) {
      if (write.launch() == launch.index()) writer_.AddDroppedWrite(write);
    }
    RETURN_IF_ERROR(WithContext(path_, writer_.End()));
    return std::move(extract_);
  }

 private:
  absl::StatusOr<pb::Launch> Renumbered(pb::Launch launch) {
    ASSIGN_OR_RETURN(const uint32_t kernel, CopyKernel(launch.kernel_id()));
    launch.set_kernel_id(kernel);
    if (launch.has_substitute_kernel_id()) {
      ASSIGN_OR_RETURN(const uint32_t substitute,
                       CopyKernel(launch.substitute_kernel_id()));
      launch.set_substitute_kernel_id(substitute);
    }
    launch.set_device_id(
        writer_.AddDevice(capture_.devices()[launch.device_id()]));
    launch.clear_label();
    launch.clear_start_nanoseconds();
    return launch;
  }

  absl::StatusOr<uint32_t> CopyKernel(uint32_t id) {
    pb::Kernel kernel = capture_.kernels()[id];
    ASSIGN_OR_RETURN(const uint32_t module, CopyModule(kernel.module_id()));
    kernel.set_module_id(module);
    if (kernel.has_file())
      kernel.set_file(std::string(Basename(kernel.file())));
    return writer_.AddKernel(std::move(kernel));
  }

  // With the images of every target, so that it replays on each.
  absl::StatusOr<uint32_t> CopyModule(uint32_t id) {
    if (const auto known = module_ids_.find(id); known != module_ids_.end())
      return known->second;
    pb::Module& module = extract_.modules.emplace_back(capture_.modules()[id]);
    module.set_path(std::string(Basename(module.path())));
    RETURN_IF_ERROR(CopyImages(capture_, module, writer_));
    return module_ids_[id] = writer_.AddModule(module);
  }

  CaptureReader& capture_;
  std::string path_;
  Extract extract_;
  CaptureWriter writer_;
  std::map<uint32_t, uint32_t> module_ids_;
};

}  // namespace

absl::StatusOr<Extract> ExtractLaunch(CaptureReader& capture, uint64_t index,
                                      const std::string& path) {
  if (IsSameFile(path, capture.path())) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": the extract would replace its input; choose another name"));
  }
  ASSIGN_OR_RETURN(const HistoryEntry* entry,
                   FindCapturedLaunch(capture, index));
  // With its end cut off, it would pass for a launch that crashed.
  if (!entry->completion.has_value()) RETURN_IF_ERROR(capture.damage());
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
  ASSIGN_OR_RETURN(
      Extract extract,
      Extractor(capture, path, file.TakeDescriptor()).Write(*entry));
  RETURN_IF_ERROR(file.Commit());
  if (const auto written = OpenRegularFile(path); written.ok())
    extract.file_size = FileSize(written->get());
  return extract;
}

}  // namespace omprr
