#include "recorder/intercept/interceptor.h"

#include <chrono>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "recorder/intercept/device_description.h"
#include "recorder/notes.h"
#include "recorder/output_file.h"
#include "recorder/snapshot/caveats.h"
#include "recorder/snapshot/snapshot.h"
#include "runtime/backends.h"
#include "runtime/host/thread_state.h"

namespace omprr {
namespace {

using Clock = std::chrono::steady_clock;

// How many operations this thread is inside. Only the outermost takes the gate.
thread_local int operation_depth = 0;

// Children inherit the name, so that they do not replace their parent's
// capture.
std::string JoinSession() {
  setenv(kSessionVariable, NewSessionName().c_str(), /*replace=*/0);
  return std::getenv(kSessionVariable);
}

void AddOverlapCaveat(Caveats& caveats) {
  caveats.Add()->set_kind(pb::Caveat::OVERLAPPED);
}

// With it, a copy needs a lock that a thread holds while it allocates.
bool RuntimeLogsCopies() { return std::getenv("LIBOMPTARGET_INFO") != nullptr; }

std::optional<pb::Process::NewMemory> NewMemoryFor(
    const RecorderSettings& settings) {
  if (RuntimeLogsCopies()) return std::nullopt;
  if (settings.sanitize) return pb::Process::POISONED;
  // What was there before would make two runs' hashes differ.
  if (settings.hashes) return pb::Process::CLEARED;
  return std::nullopt;
}

// Times the kernel, and notes a fallback to the host.
template <typename Run>
int RunInto(pb::Completion& completion, const NoCancellation& no_cancellation,
            Run run) {
  const Clock::time_point start = Clock::now();
  const int result = no_cancellation.ExceptIn(run);
  completion.set_duration_nanoseconds((Clock::now() - start).count());
  if (result != 0) completion.set_host_fallback(true);
  return result;
}

}  // namespace

Interceptor::Operation::Operation(Interceptor& interceptor)
    : interceptor_(interceptor), outer_depth_(operation_depth) {
  interceptor.OperationBegins();
}

Interceptor::Operation::~Operation() {
  // A cancelled thread may have left a copy without OMPT's word of its end.
  operation_depth = outer_depth_ + 1;
  interceptor_.OperationEnded();
}

Interceptor::Interceptor(const Guest& guest, RecorderSettings settings)
    : guest_(guest),
      settings_(std::move(settings)),
      session_(JoinSession()),
      new_memory_(NewMemoryFor(settings_)),
      watches_mappings_(new_memory_ == pb::Process::POISONED &&
                        !settings_.hashes),
      gate_(new Gate(settings_.patience)),
      file_(std::in_place, settings_.output, session_, new_memory_) {}

void Interceptor::WarnOnce(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (warnings_.insert(message).second) Warn(Printable(message).c_str());
}

void Interceptor::Register(omp::BinaryDescriptor* descriptor) {
  const NoCancellation no_cancellation;
  std::call_once(runtime_found_, [&] {
    runtime_.emplace(*guest_.real);
    offload_settings_ = omp::Settings::Read(OpenMpEnvironment());
    PrepareOmpt(runtime_->library(), guest_.start_tool, guest_.directory);
  });
  absl::StatusOr<std::shared_ptr<ProgramModule>> module =
      ProgramModule::Read(*descriptor);
  if (!module.ok() || (*module)->table.requires_unified_memory) {
    const std::lock_guard lock(mutex_);
    may_use_unified_memory_ = true;
  }
  if (!module.ok()) {
    WarnOnce(absl::StrCat(module.status().message(),
                          ", which this omprr does not understand. Its kernels "
                          "run unrecorded; use a newer omprr."));
    return guest_.real->register_lib(descriptor);
  }
  if (settings_.sanitize && !new_memory_.has_value())
    WarnOnce(
        "--sanitize has no effect while LIBOMPTARGET_INFO is set; unset that");
  StartJitBackEnds(**module, runtime_->library());
  bool has_fragile_entries = false;
  {
    const std::lock_guard lock(mutex_);
    const EditedDescriptor& edited =
        descriptors_
            .try_emplace(descriptor, *descriptor, *module, settings_.device)
            .first->second;
    descriptor = edited.descriptor();
    has_fragile_entries = edited.has_fragile_entries();
    for (const omp::Entry& entry : (*module)->table.entries) {
      if (watches_mappings_ && entry.kind == omp::Entry::Kind::kVariable)
        initial_values_[entry.address].assign(
            static_cast<const char*>(PointerTo(entry.address)), entry.size);
      if (entry.kind != omp::Entry::Kind::kKernel) continue;
      KernelState& kernel = kernel_storage_.emplace_back(KernelState{*module});
      kernel.description.set_symbol(std::string(entry.name));
      kernels_.try_emplace(entry.address, &kernel);
    }
  }
  guest_.real->register_lib(descriptor);
  if (has_fragile_entries) FindOutAboutZeroCopy();
  if (settings_.device.has_value()) ChooseDefaultDevice();
}

// libomptarget has no way to ask. It turns zero-copy on only if every device
// wants it, the first included, and a GPU wants it only with XNACK.
void Interceptor::FindOutAboutZeroCopy() {
  std::unique_lock lock(mutex_);
  const DeviceState* first = FindDevice(0);
  if (may_use_zero_copy_.has_value() || first == nullptr) return;
  lock.unlock();
  bool may_use = false;
  if (!IsCpu(first->outline.backend())) {
    const absl::StatusOr<pb::Device> gpu =
        DescribeGpu(first->outline, 0, guest_.directory);
    may_use = !gpu.ok() || absl::StrContains(gpu->architecture(), ":xnack+");
  }
  lock.lock();
  may_use_zero_copy_ = may_use;
}

void Interceptor::ChooseDefaultDevice() {
  std::optional<std::pair<int, int>> best;  // Its rank and its number.
  {
    const std::lock_guard lock(mutex_);
    if (default_device_chosen_) return;
    for (const auto& [number, device] : devices_) {
      const std::optional<int> rank = settings_.device->Rank(
          device->outline.backend(), device->outline.index());
      if (rank.has_value() && (!best.has_value() || *rank < best->first)) {
        best = {*rank, number};
      }
    }
    default_device_chosen_ = best.has_value();
  }
  if (best.has_value()) {
    runtime_->SetDefaultDevice(best->second);
    return;
  }
  WarnOnce(absl::StrCat("no device matches '", settings_.device->text(),
                        "' among those that the program has an image for. "
                        "`omprr devices` lists this machine's."));
}

void Interceptor::Unregister(omp::BinaryDescriptor* descriptor) {
  decltype(descriptors_)::node_type gone;
  {
    const std::lock_guard lock(mutex_);
    gone = descriptors_.extract(descriptor);
    if (!gone.empty()) {
      const EditedDescriptor& edited = gone.mapped();
      descriptor = edited.descriptor();
      absl::erase_if(kernels_, [&](const auto& kernel) {
        return kernel.second->module == edited.module();
      });
      for (const auto& [number, device] : devices_) {
        std::erase_if(device->images, [&](const auto& image) {
          return image->module() == edited.module();
        });
      }
    }
  }
  guest_.real->unregister_lib(descriptor);
}

int Interceptor::DeviceNumber(int64_t requested) const {
  return requested == omp::kDefaultDevice ? runtime_->default_device()
                                          : static_cast<int>(requested);
}

Interceptor::DeviceState* Interceptor::FindDevice(int device) {
  const auto found = devices_.find(device);
  return found == devices_.end() ? nullptr : found->second;
}

int Interceptor::FindImage(const DeviceState& device,
                           const ProgramModule& module) {
  for (size_t i = 0; i < device.images.size(); ++i) {
    if (device.images[i]->module().get() == &module) return i;
  }
  return -1;
}

void Interceptor::Describe(DeviceState& device) {
  device.description = device.outline;
  if (IsCpu(device.outline.backend())) return;
  const absl::StatusOr<pb::Device> gpu = DescribeGpu(
      device.outline, device.earlier_of_its_architecture, guest_.directory);
  if (gpu.ok()) {
    device.description = *gpu;
  } else {
    WarnOnce(absl::StrCat(
        "cannot identify a GPU, so the capture calls it simulated: ",
        gpu.status().message()));
  }
}

std::optional<Interceptor::Plan> Interceptor::PlanLaunch(
    const KernelCall& call) {
  std::unique_lock lock(mutex_);
  const auto found = kernels_.find(AddressOf(call.kernel));
  if (found == kernels_.end()) return std::nullopt;
  KernelState& kernel = *found->second;
  Plan plan = {.kernel = &kernel, .device = FindDevice(call.device)};
  if (plan.device == nullptr || FindImage(*plan.device, *kernel.module) < 0) {
    lock.unlock();
    if (call.device >= 0 && call.device < runtime_->device_count()) {
      const Operation operation(*this);
      runtime_->Prepare(call.location, call.device);
    }
    lock.lock();
    plan.device = FindDevice(call.device);
  }
  if (plan.device != nullptr) {
    lock.unlock();
    std::call_once(plan.device->described, [&] { Describe(*plan.device); });
    lock.lock();
  }
  if (!kernel.matches_filter.has_value()) {
    const std::string_view file = omp::FirstField(
        call.location == nullptr ? nullptr : call.location->text);
    if (!file.empty()) kernel.description.set_file(std::string(file));
    kernel.description.set_abi_version(call.arguments.version);
    kernel.matches_filter = settings_.kernels.Matches(kernel.description);
  }
  pb::Launch& entry = plan.entry;
  entry.set_origin(pb::Launch::SEEN);
  entry.set_ordinal(++kernel.launches);
  entry.set_parameter_count(call.ParameterCount());
  *entry.mutable_clauses() = call.Clauses();
  if (!regions_.empty()) entry.set_label(absl::StrJoin(regions_, "/"));
  if (!silenced_by_.empty()) {
    plan.silenced_by = silenced_by_;
    AddCaveat(*entry.mutable_caveats(), pb::Caveat::UNSEEN_ALLOCATIONS,
              silenced_by_);
  }

  const int image =
      plan.device == nullptr ? -1 : FindImage(*plan.device, *kernel.module);
  if (image < 0) return plan;
  const ProgramModule::Image& code = plan.device->images[image]->image();
  entry.set_image_hash(code.hash);
  if (plan.device->description.has_limits() && code.layout.ok() &&
      !code.is_bitcode()) {
    *entry.mutable_geometry() = omp::ChooseGeometry(
        omp::KernelEnvironment::Of(*code.layout, kernel.description.symbol()),
        entry.clauses(), plan.device->description, offload_settings_);
  }
  if (*kernel.matches_filter &&
      capturing_.value_or(settings_.launches.Contains(entry.ordinal()))) {
    plan.images = plan.device->images;
    std::swap(plan.images[0], plan.images[image]);
  }
  return plan;
}

int Interceptor::Launch(const omp::SourceIdent* location, int64_t device,
                        int32_t teams, int32_t threads, void* kernel,
                        omp::KernelArgs* arguments) {
  const NoCancellation no_cancellation;
  const auto pass_through = [&] {
    const Operation operation(*this);
    const absl::Cleanup count = [&] { ++uncaptured_launches_; };
    return no_cancellation.ExceptIn([&] {
      return guest_.real->target_kernel(location, device, teams, threads,
                                        kernel, arguments);
    });
  };
  if (stopped_ || !runtime_.has_value()) return pass_through();
  const omp::KernelAbi* abi = omp::FindKernelAbi(arguments->version);
  if (abi == nullptr || (arguments->flags & ~abi->known_flags) != 0) {
    WarnOnce(absl::StrCat(
        "the program launches kernels through version ", arguments->version,
        " of libomptarget's ABI", abi == nullptr ? "" : " with new flags",
        ", which this omprr does not understand. They run unrecorded; build "
        "with Clang 19 to 22, or use a newer omprr."));
    return pass_through();
  }
  const KernelCall call = {
      location, DeviceNumber(device), teams, threads, kernel, *arguments};
  std::optional<Plan> plan = PlanLaunch(call);
  if (!plan.has_value()) return pass_through();

  const Construct construct(location, call.device, call.arguments.maps());
  if (plan->images.empty()) return RunSeen(call, *plan, no_cancellation);
  if (operation_depth > 0 || !gate_->EnterAlone()) {
    AddOverlapCaveat(*plan->entry.mutable_caveats());
    return RunSeen(call, *plan, no_cancellation);
  }
  operation_depth = 1;
  const absl::Cleanup leave = [&] {
    operation_depth = 0;
    gate_->LeaveAlone();
  };
  return RunCaptured(call, *plan, no_cancellation);
}

int Interceptor::RunSeen(const KernelCall& call, Plan& plan,
                         const NoCancellation& no_cancellation) {
  const Operation operation(*this);
  const absl::Cleanup count = [&] { ++uncaptured_launches_; };
  NoteAttachments(call.device, call.arguments.maps());
  pb::Completion completion;
  completion.set_index(BeginEntry(plan, nullptr));
  const int result =
      RunInto(completion, no_cancellation, [&] { return call.Run(*runtime_); });
  FinishEntry(plan, completion, nullptr, nullptr);
  return result;
}

SnapshotSource Interceptor::SourceFor(const Plan& plan,
                                      const MemoryAccess& memory) {
  AllocationTable& table = plan.device->memory;
  // Any of its allocations may have been freed since the last report.
  if (!plan.silenced_by.empty()) table = {};
  SnapshotSource source = {
      .memory = memory,
      .table = table,
      .module_id =
          [&](int image) {
            return file_->ModuleId(plan.images[image]->module());
          },
      .is_cpu = IsCpu(plan.device->description.backend()),
      .first_serial = table.next_serial(),
      .uncaptured_launches = uncaptured_launches_,
      .all_memory = settings_.all_memory && !settings_.hashes,
      .allocations_are_cleared = new_memory_.has_value(),
      .table_is_complete = plan.silenced_by.empty()};
  for (const std::shared_ptr<LoadedImage>& image : plan.images) {
    source.images.push_back(image->Locate(memory, settings_.hashes));
  }
  return source;
}

int Interceptor::RunCaptured(const KernelCall& call, Plan& plan,
                             const NoCancellation& no_cancellation) {
  NoteAttachments(call.device, call.arguments.maps());
  const OffloadMemory memory(*runtime_, call.device);
  SnapshotSource source = SourceFor(plan, memory);
  SplitLaunch launch(*runtime_, call);
  if (const absl::Status mapped = launch.Map(); !mapped.ok()) {
    // libomptarget would have failed in the same way, and ended the program.
    Warn(Printable(mapped.message()).c_str());
    std::abort();
  }
  source.parameters = launch.parameters();
  source.redirections = launch.redirections();
  const std::unique_ptr<Snapshot> snapshot =
      settings_.hashes ? NewHashedSnapshot(source) : NewStoredSnapshot(source);
  pb::Inputs* inputs = snapshot->inputs();
  if (source.is_cpu && inputs != nullptr) {
    *inputs->mutable_thread_state() = ReadThreadState(runtime_->library());
  }
  // Once the file has an error, it has it for good.
  const auto with_writer = [&](const auto& take) {
    const std::lock_guard lock(file_mutex_);
    CaptureWriter* writer = file_->Open(*runtime_);
    if (writer == nullptr) return;
    file_->Check(take(*writer));
    file_->Check(writer->Flush());
  };
  with_writer([&](CaptureWriter& writer) {
    return snapshot->TakeBefore(writer, plan.entry);
  });
  if (watches_mappings_) plan.device->mappings.AddStaleValues(source, *inputs);
  pb::Completion completion;
  completion.set_index(BeginEntry(plan, inputs));

  gate_->KernelStarted();
  const int result =
      RunInto(completion, no_cancellation, [&] { return launch.Run(); });
  if (!gate_->KernelFinished()) {
    // Another thread may be freeing the very memory that we would read.
    AddOverlapCaveat(*completion.mutable_caveats());
  } else if (result == 0 || settings_.hashes) {
    with_writer([&](CaptureWriter& writer) {
      return snapshot->TakeAfter(writer, completion);
    });
  }
  FinishEntry(plan, completion, inputs, snapshot->outputs());
  if (watches_mappings_ && snapshot->outputs() != nullptr) {
    const std::lock_guard lock(mutex_);
    plan.device->mappings.Launched(completion.index(), *inputs,
                                   *snapshot->outputs(), uncaptured_launches_);
  }
  launch.Unmap();
  SettleCopies();
  return result;
}

uint64_t Interceptor::BeginEntry(Plan& plan, const pb::Inputs* inputs) {
  const std::lock_guard lock(file_mutex_);
  if (file_->Open(*runtime_) == nullptr) return 0;
  WriteDroppedWrites();
  pb::Launch& entry = plan.entry;
  entry.set_kernel_id(
      file_->KernelId(plan.kernel->module, plan.kernel->description));
  if (plan.device != nullptr) {
    entry.set_device_id(file_->DeviceId(plan.device->description));
  }
  return file_->Begin(entry, inputs);
}

void Interceptor::FinishEntry(const Plan& plan, pb::Completion& completion,
                              const pb::Inputs* inputs,
                              const pb::Outputs* outputs) {
  // A device took the launch, yet its image was never reported as loaded.
  const bool was_never_reported = !completion.host_fallback() &&
                                  !plan.entry.has_image_hash() &&
                                  plan.silenced_by.empty();
  if (was_never_reported) {
    AddCaveat(*completion.mutable_caveats(), pb::Caveat::UNSEEN_ALLOCATIONS,
              "libomptarget started without reporting through OMPT");
  }
  {
    const std::lock_guard lock(file_mutex_);
    file_->Finish(completion, inputs, outputs);
    if (file_->stopped()) stopped_ = true;
  }
  if (completion.host_fallback()) {
    WarnOnce(
        "a target region fell back to the host, so it was not captured. Check "
        "that the program has an image for a device here (`omprr devices`), "
        "and that OMP_TARGET_OFFLOAD is not `disabled`.");
  } else if (!plan.silenced_by.empty()) {
    WarnOnce(absl::StrCat("libomptarget reports no allocations after ",
                          plan.silenced_by,
                          ", so later launches cannot be verified. Leave that "
                          "out while recording; a soft pause does no harm."));
  } else if (was_never_reported) {
    WarnOnce(
        "libomptarget reports nothing through OMPT, so no memory can be "
        "captured. Check that OMP_TOOL is not `disabled`, and that the OpenMP "
        "runtime was not started before libomprr.so was loaded.");
  }
}

void Interceptor::WriteDroppedWrites() {
  if (!watches_mappings_) return;
  const std::lock_guard lock(mutex_);
  for (DeviceState& device : device_storage_) {
    for (const pb::DroppedWrite& write : device.mappings.TakeDroppedWrites())
      file_->AddDroppedWrite(write);
  }
}

void Interceptor::SettleCopies() {
  if (!watches_mappings_) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [number, device] : devices_) device->mappings.Settle();
}

void Interceptor::BeginData(const omp::SourceIdent* location, int64_t device,
                            const omp::MapList& maps) {
  const Construct construct(
      location, runtime_.has_value() ? DeviceNumber(device) : -1, maps);
  NoteAttachments(construct.device(), maps);
  guest_.real->data_begin(location, device, maps.count, maps.bases, maps.begins,
                          maps.sizes, maps.types, maps.names, maps.mappers);
}

void Interceptor::NoteAttachments(int device, const omp::MapList& maps) {
  for (int i = 0; i < maps.count; ++i) {
    const MapEntry entry = MapEntry::At(maps, i);
    if (!entry.Attaches()) continue;
    const std::lock_guard lock(mutex_);
    if (DeviceState* state = FindDevice(device)) {
      state->memory.NoteAttachment(entry.Attachment());
    }
  }
}

void Interceptor::AddMapperEntry(const MapEntry& entry) {
  Construct* construct = Construct::Current();
  if (construct == nullptr) return;
  construct->AddMapperEntry(entry);
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(construct->device());
  if (state != nullptr && entry.Attaches())
    state->memory.NoteAttachment(entry.Attachment());
}

void Interceptor::Associated(int device, uint64_t address, uint64_t size,
                             uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) {
    state->memory.Associated(address, size, host);
  }
}

void Interceptor::Disassociated(int device, uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device))
    state->memory.Disassociated(host);
}

void Interceptor::SetCapturing(bool on) {
  const std::lock_guard lock(mutex_);
  capturing_ = on;
}

void Interceptor::BeginRegion(const char* label) {
  const std::lock_guard lock(mutex_);
  regions_.emplace_back(label == nullptr ? "" : label);
}

void Interceptor::EndRegion() {
  const std::lock_guard lock(mutex_);
  if (!regions_.empty()) regions_.pop_back();
}

void Interceptor::AtExit() {
  const NoCancellation no_cancellation;
  // A signal handler that calls exit may have interrupted the lock's holder.
  std::unique_lock lock(file_mutex_, std::defer_lock);
  if (operation_depth == 0) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return;
  }
  if (watches_mappings_ && operation_depth == 0) {
    {
      const std::lock_guard state_lock(mutex_);
      for (DeviceState& device : device_storage_)
        device.mappings.Ended(uncaptured_launches_);
    }
    WriteDroppedWrites();
  }
  file_->End();
  if (file_->has_launches() || file_->stopped() || is_fork_) return;
  if (warnings_.empty()) {
    ExplainEmptyRun("the program launched no kernel on a device");
  } else {
    SendNote(Note::kStopped, "");
  }
}

void Interceptor::BeforeFork() {
  file_mutex_.lock();
  mutex_.lock();
}

void Interceptor::AfterFork(bool in_child) {
  if (in_child) {
    const NoCancellation no_cancellation;
    // The child has a history and a file of its own, and none of the threads
    // that were inside the old gate.
    is_fork_ = true;
    if (operation_depth == 0) gate_ = new Gate(settings_.patience);
    if (!stopped_) file_.emplace(settings_.output, session_, new_memory_);
    // Their launches are the parent's.
    for (DeviceState& device : device_storage_) device.mappings = {};
    for (KernelState& kernel : kernel_storage_) kernel.launches = 0;
  }
  mutex_.unlock();
  file_mutex_.unlock();
}

void Interceptor::DeviceStarted(int device, std::string_view type) {
  const std::lock_guard lock(mutex_);
  DeviceState& state = device_storage_.emplace_back();
  state.outline = DescribeDevice(type);
  state.outline.set_index(0);
  for (const auto& [number, other] : devices_) {
    if (number >= device || other->outline.backend() != state.outline.backend())
      continue;
    state.outline.set_index(state.outline.index() + 1);
    state.earlier_of_its_architecture +=
        other->outline.architecture() == state.outline.architecture();
  }
  devices_[device] = &state;
}

void Interceptor::DeviceStopped(int device) {
  const std::lock_guard lock(mutex_);
  devices_.erase(device);
}

void Interceptor::ImageLoaded(int device, const char* image) {
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  for (auto& [descriptor, edited] : descriptors_) {
    const auto& images = edited.module()->images;
    for (size_t i = 0; i < images.size(); ++i) {
      if (images[i].registered_bytes().data() == image) {
        edited.ShowFragileEntries(
            images[i],
            !may_use_unified_memory_ && !may_use_zero_copy_.value_or(true));
        state->images.push_back(
            std::make_shared<LoadedImage>(edited.module(), i));
        for (const omp::Entry& entry : edited.module()->table.entries) {
          if (const auto initial = initial_values_.find(entry.address);
              initial != initial_values_.end())
            state->mappings.AddGlobal(entry.address, initial->second);
        }
      }
    }
  }
}

void Interceptor::OperationBegins() {
  if (operation_depth++ == 0) gate_->Enter();
}

void Interceptor::OperationEnded() {
  if (--operation_depth != 0) return;
  SettleCopies();
  gate_->Leave();
}

void Interceptor::Allocated(int device, uint64_t address, uint64_t size,
                            uint64_t host_address) {
  // Nobody else has the memory yet.
  const bool poisons = new_memory_ == pb::Process::POISONED;
  if (new_memory_.has_value() && address != 0) {
    runtime_->Fill(device, address, size, poisons ? kPoisonWord : 0)
        .IgnoreError();  // At worst hashes differ, or a read is missed.
  }
  AllocationTable::Details details =
      Construct::Describe(size, host_address, /*every_clause=*/poisons);
  details.uncaptured_launches = uncaptured_launches_;
  if (new_memory_ == pb::Process::CLEARED && details.map_type != nullptr) {
    WarnOnce(
        "--hashes fills new device memory with zeros, so a kernel that reads "
        "it before it is written gives no sign of that. Add --sanitize to fill "
        "it with NaNs.");
  }
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  if (watches_mappings_ && address != 0 && !details.host_ranges.empty()) {
    const Extent host = details.host_ranges[0];
    state->mappings.Mapped(address, address + size - host.size, host);
  }
  state->memory.Allocated(address, size, std::move(details));
}

void Interceptor::Freed(int device, uint64_t address) {
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  state->memory.Freed(address);
  if (watches_mappings_) state->mappings.Freed(address, uncaptured_launches_);
}

void Interceptor::Copied(int device, uint64_t to, uint64_t size,
                         uint64_t from) {
  const bool by_construct = Construct::Current() != nullptr;
  const std::lock_guard lock(mutex_);
  if (watches_mappings_) {
    for (const auto& [number, state] : devices_)
      state->mappings.Copied(to, from, size);
  }
  DeviceState* named = FindDevice(device);
  if (named == nullptr || named->memory.Copied(to, from, by_construct)) return;
  // No two devices of one process share an address.
  for (const auto& [number, state] : devices_) {
    if (state->memory.Copied(to, from, by_construct)) return;
  }
  for (const auto& [number, state] : devices_) {
    for (const auto& image : state->images) image->NoteCopy({to, size});
  }
}

void Interceptor::EventsEnded(std::string_view cause) {
  // A signal handler that calls exit may have interrupted the lock's holder.
  if (operation_depth > 0) return;
  const std::lock_guard lock(mutex_);
  if (silenced_by_.empty()) silenced_by_ = cause;
}

}  // namespace omprr
