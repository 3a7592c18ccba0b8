#include "recorder/intercept/capture_file.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "recorder/notes.h"
#include "recorder/output_file.h"
#include "recorder/settings.h"

namespace omprr {
namespace {

pb::Process DescribeProcess(const OffloadRuntime& runtime,
                            const std::string& session) {
  pb::Process process;
  process.set_session(session);
  process.set_pid(getpid());
  if (const std::optional<uint32_t> rank = MpiRank()) process.set_rank(*rank);
  process.set_start_unix_seconds(std::time(nullptr));
  process.set_offload_runtime(runtime.file_name());
  const std::string command = ReadFile("/proc/self/cmdline").value_or("");
  for (const std::string_view word : absl::StrSplit(
           absl::StripSuffix(command, std::string_view("\0", 1)), '\0')) {
    process.add_command(std::string(word));
  }
  for (std::string& variable : OpenMpEnvironment())
    process.add_environment(std::move(variable));
  if (rlimit stack = {}; getrlimit(RLIMIT_STACK, &stack) == 0) {
    process.set_stack_limit(stack.rlim_cur);
  }
  return process;
}

}  // namespace

std::vector<std::string> OpenMpEnvironment() {
  std::vector<std::string> found;
  for (char** variable = environ; variable != nullptr && *variable != nullptr;
       ++variable) {
    if (IsOpenMpVariable(*variable)) found.emplace_back(*variable);
  }
  return found;
}

CaptureWriter* CaptureFile::Open(const OffloadRuntime& runtime) {
  if (!stopped_ && !writer_.has_value()) {
    pb::Process process = DescribeProcess(runtime, session_);
    if (new_memory_.has_value()) process.set_new_memory(*new_memory_);
    absl::StatusOr<OutputFile> file =
        ClaimOutputFile(ExpandOutputPattern(output_pattern_, process), process);
    Check(file.status());
    if (!file.ok()) return nullptr;
    path_ = file->path;
    start_ = std::chrono::steady_clock::now();
    writer_.emplace(std::move(file->descriptor), process,
                    CaptureWriter::Aim::kLive);
    SendNote(Note::kWriting, path_.c_str());
    Check(writer_->status());
  }
  if (stopped_) return nullptr;
  writer_->Reopen();
  return &*writer_;
}

uint32_t CaptureFile::ModuleId(
    const std::shared_ptr<const ProgramModule>& module) {
  const auto [known, is_new] = module_ids_.try_emplace(module);
  if (!is_new) return known->second;
  pb::Module stored;
  stored.set_path(module->path);
  stored.set_is_library(module->is_library);
  stored.set_unified_memory(module->table.requires_unified_memory);
  for (const ProgramModule::Image& image : module->images) {
    *stored.add_images() = writer_->AddImage(image.bytes);
  }
  for (const omp::Entry& entry : module->table.entries) {
    if (entry.kind != omp::Entry::Kind::kIndirectFunction) continue;
    pb::Module::IndirectFunction& function = *stored.add_indirect_functions();
    function.set_symbol(std::string(entry.name));
    function.set_host_address(entry.address);
  }
  return known->second = writer_->AddModule(std::move(stored));
}

uint32_t CaptureFile::KernelId(
    const std::shared_ptr<const ProgramModule>& module,
    const pb::Kernel& kernel) {
  const auto [known, is_new] = kernel_ids_.try_emplace(&kernel);
  if (!is_new) return known->second;
  pb::Kernel stored = kernel;
  stored.set_module_id(ModuleId(module));
  return known->second = writer_->AddKernel(std::move(stored));
}

uint32_t CaptureFile::DeviceId(const pb::Device& device) {
  const auto [known, is_new] = device_ids_.try_emplace(&device);
  if (is_new) known->second = writer_->AddDevice(device);
  return known->second;
}

uint64_t CaptureFile::NoteTime(std::chrono::steady_clock::time_point now) {
  const std::chrono::nanoseconds elapsed = now - start_;
  if (progress_.count() == 0 || elapsed < next_progress_)
    return elapsed.count();
  // Whole lines, since the program prints there too.
  next_progress_ = elapsed + progress_;
  Warn(absl::StrCat(Printable(Basename(path_)), ": ",
                    Counted(next_index_, "launch", "launches"), " and ",
                    ByteSize(writer_->size()), " after ",
                    Elapsed(elapsed.count()))
           .c_str());
  return elapsed.count();
}

uint64_t CaptureFile::Begin(pb::Launch& launch, const pb::Inputs* inputs) {
  if (stopped_) return 0;
  launch.set_index(next_index_);
  launch.set_start_nanoseconds(NoteTime(std::chrono::steady_clock::now()));
  Check(writer_->BeginLaunch(launch, inputs));
  return next_index_++;
}

void CaptureFile::Finish(const pb::Completion& completion,
                         const pb::Inputs* inputs, const pb::Outputs* outputs) {
  // The child of a kernel that forked has begun nothing.
  if (stopped_ || completion.index() >= next_index_) return;
  writer_->Reopen();
  Check(writer_->FinishLaunch(completion, inputs, outputs));
  if (exiting_) End();
}

uint64_t CaptureFile::BeginRepeat(const LaunchTemplate& launch,
                                  uint64_t ordinal,
                                  std::chrono::steady_clock::time_point now) {
  if (stopped_) return 0;
  Check(writer_->BeginRepeat(launch, next_index_, ordinal, NoteTime(now)));
  return next_index_++;
}

void CaptureFile::FinishRepeat(uint64_t index,
                               std::chrono::nanoseconds duration) {
  if (stopped_ || index >= next_index_) return;
  writer_->Reopen();
  Check(writer_->FinishRepeat(index, duration.count()));
  if (exiting_) End();
}

void CaptureFile::AddDroppedWrite(const pb::DroppedWrite& write) {
  // They are only warnings, and every reader holds them all.
  constexpr uint32_t kMostDroppedWrites = 1 << 16;
  if (stopped_ || write.launch() >= next_index_ ||
      dropped_writes_ == kMostDroppedWrites)
    return;
  writer_->Reopen();
  dropped_writes_ = writer_->AddDroppedWrite(write) + 1;
}

void CaptureFile::End() {
  exiting_ = true;
  if (!stopped_ && writer_.has_value()) Check(writer_->End());
}

void CaptureFile::Check(const absl::Status& status) {
  if (status.ok() || std::exchange(stopped_, true)) return;
  const std::string cause = Printable(
      (path_.empty() ? status : WithContext(path_, status)).message());
  Warn(absl::StrCat("recording stopped: ", cause,
                    absl::IsInvalidArgument(status) ? ". Choose"
                                                    : ". Make room or choose",
                    " another path. The program runs on.")
           .c_str());
  SendNote(Note::kStopped, path_.c_str());
}

}  // namespace omprr
