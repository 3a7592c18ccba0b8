#include "recorder/intercept/recorder.h"

#include <chrono>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/text.h"
#include "recorder/intercept/device_description.h"
#include "recorder/notes.h"
#include "recorder/output_file.h"
#include "recorder/snapshot/snapshot.h"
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

void AddOverlapCaveat(Snapshot::Caveats& caveats) {
  caveats.Add()->set_kind(pb::Caveat::OVERLAPPED);
}

// Times the kernel, and notes a fallback to the host.
template <typename Run>
int RunInto(pb::Completion& completion, Run run) {
  const Clock::time_point start = Clock::now();
  const int result = run();
  completion.set_duration_nanoseconds((Clock::now() - start).count());
  if (result != 0) completion.set_host_fallback(true);
  return result;
}

}  // namespace

Recorder::Recorder(const Guest& guest, RecorderSettings settings)
    : guest_(guest),
      settings_(std::move(settings)),
      session_(JoinSession()),
      gate_(new Gate(settings_.patience)),
      recording_(std::in_place, settings_.output, session_) {}

void Recorder::WarnOnce(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (warnings_.insert(message).second) Warn(Printable(message).c_str());
}

void Recorder::Register(omp::BinaryDescriptor* descriptor) {
  std::call_once(runtime_found_, [&] {
    runtime_.emplace(*guest_.real);
    offload_settings_ = omp::Settings::Read(OpenMpEnvironment());
    PrepareOmpt(runtime_->library(), guest_.start_tool, guest_.directory);
  });
  absl::StatusOr<std::shared_ptr<ProgramModule>> module =
      ProgramModule::Read(*descriptor);
  if (!module.ok()) {
    WarnOnce(absl::StrCat(module.status().message(),
                          ", which this omprr does not understand. Its kernels "
                          "run unrecorded; use a newer omprr."));
    return guest_.real->register_lib(descriptor);
  }
  StartJitBackEnds(**module, runtime_->library());
  {
    const std::lock_guard lock(mutex_);
    descriptor =
        registrations_
            .try_emplace(descriptor, *descriptor, *module, settings_.device)
            .first->second.descriptor();
    for (const omp::Entry& entry : (*module)->table.entries) {
      if (entry.kind != omp::Entry::Kind::kKernel) continue;
      KernelState& kernel = kernel_storage_.emplace_back(KernelState{*module});
      kernel.description.set_symbol(std::string(entry.name));
      kernels_.try_emplace(entry.address, &kernel);
    }
  }
  guest_.real->register_lib(descriptor);
  if (settings_.device.has_value()) ChooseDefaultDevice();
}

void Recorder::ChooseDefaultDevice() {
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

void Recorder::Unregister(omp::BinaryDescriptor* descriptor) {
  decltype(registrations_)::node_type gone;
  {
    const std::lock_guard lock(mutex_);
    gone = registrations_.extract(descriptor);
    if (!gone.empty()) {
      const Registration& registration = gone.mapped();
      descriptor = registration.descriptor();
      absl::erase_if(kernels_, [&](const auto& kernel) {
        return kernel.second->module == registration.module();
      });
      for (const auto& [number, device] : devices_) {
        std::erase_if(device->images, [&](const auto& image) {
          return image->module() == registration.module();
        });
      }
    }
  }
  guest_.real->unregister_lib(descriptor);
}

int Recorder::DeviceNumber(int64_t requested) const {
  return requested == omp::kDefaultDevice ? runtime_->default_device()
                                          : static_cast<int>(requested);
}

Recorder::DeviceState* Recorder::FindDevice(int device) {
  const auto found = devices_.find(device);
  return found == devices_.end() ? nullptr : found->second;
}

int Recorder::FindImage(const DeviceState& device,
                        const ProgramModule& module) {
  for (size_t i = 0; i < device.images.size(); ++i) {
    if (device.images[i]->module().get() == &module) return i;
  }
  return -1;
}

void Recorder::Describe(DeviceState& device) {
  device.description = device.outline;
  if (device.outline.backend() == "host") return;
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

std::optional<Recorder::Plan> Recorder::PlanLaunch(const KernelCall& call) {
  std::unique_lock lock(mutex_);
  const auto found = kernels_.find(AddressOf(call.kernel));
  if (found == kernels_.end()) return std::nullopt;
  KernelState& kernel = *found->second;
  Plan plan = {.kernel = &kernel, .device = FindDevice(call.device)};
  if (plan.device == nullptr || FindImage(*plan.device, *kernel.module) < 0) {
    lock.unlock();
    if (call.device >= 0 && call.device < runtime_->device_count()) {
      OperationBegins();
      runtime_->Prepare(call.location, call.device);
      OperationEnded();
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

int Recorder::Launch(const omp::SourceIdent* location, int64_t device,
                     int32_t teams, int32_t threads, void* kernel,
                     omp::KernelArgs* arguments) {
  const auto pass_through = [&] {
    OperationBegins();
    const int result = guest_.real->target_kernel(location, device, teams,
                                                  threads, kernel, arguments);
    OperationEnded();
    return result;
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

  const Construct construct(call.device, call.arguments.maps());
  if (plan->images.empty()) return RunSeen(call, *plan);
  if (operation_depth > 0 || !gate_->EnterAlone()) {
    AddOverlapCaveat(*plan->entry.mutable_caveats());
    return RunSeen(call, *plan);
  }
  ++operation_depth;
  const int result = RunCaptured(call, *plan);
  --operation_depth;
  gate_->LeaveAlone();
  return result;
}

int Recorder::RunSeen(const KernelCall& call, Plan& plan) {
  OperationBegins();
  NoteAttachments(call.device, call.arguments.maps());
  pb::Completion completion;
  completion.set_index(BeginEntry(plan, nullptr));
  const int result = RunInto(completion, [&] { return call.Run(*runtime_); });
  FinishEntry(plan, completion, nullptr, nullptr);
  OperationEnded();
  return result;
}

int Recorder::RunCaptured(const KernelCall& call, Plan& plan) {
  NoteAttachments(call.device, call.arguments.maps());
  Snapshot snapshot({.runtime = *runtime_,
                     .device = call.device,
                     .memory = plan.device->memory,
                     .images = std::move(plan.images),
                     .first_serial = plan.device->memory.next_serial(),
                     .all_memory = settings_.all_memory && !settings_.hashes,
                     .only_hashes = settings_.hashes});
  SplitLaunch launch(*runtime_, call);
  if (const absl::Status mapped = launch.Map(); !mapped.ok()) {
    // libomptarget would have failed in the same way, and ended the program.
    Warn(Printable(mapped.message()).c_str());
    std::abort();
  }
  if (plan.device->description.backend() == "host") {
    *snapshot.inputs().mutable_thread_state() =
        ReadThreadState(runtime_->library());
  }
  const auto with_writer = [&](const auto& take) {
    const std::lock_guard lock(file_mutex_);
    CaptureWriter* writer = recording_->Open(*runtime_);
    if (writer == nullptr) return;
    recording_->Check(take(*writer));
    recording_->Check(writer->Flush());
  };
  with_writer([&](CaptureWriter& writer) {
    return snapshot.TakeBefore(
        launch, writer,
        [&](const auto& module) { return recording_->ModuleId(module); },
        *plan.entry.mutable_caveats());
  });
  const pb::Inputs* inputs = settings_.hashes ? nullptr : &snapshot.inputs();
  plan.entry.set_origin(settings_.hashes ? pb::Launch::HASHED
                                         : pb::Launch::RECORDED);
  if (settings_.hashes) {
    with_writer([&](CaptureWriter&) {
      return snapshot.Hash(/*is_input=*/true, *plan.entry.mutable_hashes());
    });
  }
  pb::Completion completion;
  completion.set_index(BeginEntry(plan, inputs));

  gate_->KernelStarted();
  const int result = RunInto(completion, [&] { return launch.Run(); });
  const bool was_alone = gate_->KernelFinished();

  const pb::Outputs* outputs = nullptr;
  if (!was_alone) {
    // Another thread may be freeing the very memory that we would read.
    AddOverlapCaveat(*completion.mutable_caveats());
  } else if (settings_.hashes) {
    with_writer([&](CaptureWriter&) {
      return snapshot.Hash(/*is_input=*/false, *completion.mutable_hashes());
    });
  } else if (result == 0) {
    with_writer([&](CaptureWriter& writer) {
      return snapshot.TakeAfter(writer, *completion.mutable_caveats());
    });
    outputs = &snapshot.outputs();
  }
  FinishEntry(plan, completion, inputs, outputs);
  launch.Unmap();
  return result;
}

uint64_t Recorder::BeginEntry(Plan& plan, const pb::Inputs* inputs) {
  const std::lock_guard lock(file_mutex_);
  if (recording_->Open(*runtime_) == nullptr) return 0;
  pb::Launch& entry = plan.entry;
  entry.set_kernel_id(
      recording_->KernelId(plan.kernel->module, plan.kernel->description));
  if (plan.device != nullptr) {
    entry.set_device_id(recording_->DeviceId(plan.device->description));
  }
  return recording_->Begin(entry, inputs);
}

void Recorder::FinishEntry(const Plan& plan, const pb::Completion& completion,
                           const pb::Inputs* inputs,
                           const pb::Outputs* outputs) {
  {
    const std::lock_guard lock(file_mutex_);
    recording_->Finish(completion, inputs, outputs);
    if (recording_->stopped()) stopped_ = true;
  }
  if (completion.host_fallback()) {
    WarnOnce(
        "a target region fell back to the host, so it was not captured. Check "
        "that the program has an image for a device here (`omprr devices`), "
        "and that OMP_TARGET_OFFLOAD is not `disabled`.");
  } else if (!plan.entry.has_image_hash()) {
    WarnOnce(
        "libomptarget reports nothing through OMPT, so no memory can be "
        "captured. Check that OMP_TOOL is not `disabled`, and that the OpenMP "
        "runtime was not started before libomprr.so was loaded.");
  }
}

void Recorder::BeginData(const omp::SourceIdent* location, int64_t device,
                         const omp::MapList& maps) {
  const Construct construct(runtime_.has_value() ? DeviceNumber(device) : -1,
                            maps);
  NoteAttachments(construct.device(), maps);
  guest_.real->data_begin(location, device, maps.count, maps.bases, maps.begins,
                          maps.sizes, maps.types, maps.names, maps.mappers);
}

void Recorder::NoteAttachments(int device, const omp::MapList& maps) {
  for (int i = 0; i < maps.count; ++i) {
    const MapEntry entry = MapEntry::At(maps, i);
    if (!entry.Attaches()) continue;
    const std::lock_guard lock(mutex_);
    if (DeviceState* state = FindDevice(device)) {
      state->memory.NoteAttachment(entry);
    }
  }
}

void Recorder::AddMapperEntry(const MapEntry& entry) {
  Construct* construct = Construct::Current();
  if (construct == nullptr) return;
  construct->AddMapperEntry(entry);
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(construct->device());
  if (state != nullptr && entry.Attaches()) state->memory.NoteAttachment(entry);
}

void Recorder::Associated(int device, uint64_t address, uint64_t size,
                          uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) {
    state->memory.Associated(address, size, host);
  }
}

void Recorder::Disassociated(int device, uint64_t host) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device))
    state->memory.Disassociated(host);
}

void Recorder::SetCapturing(bool on) {
  const std::lock_guard lock(mutex_);
  capturing_ = on;
}

void Recorder::BeginRegion(const char* label) {
  const std::lock_guard lock(mutex_);
  regions_.emplace_back(label == nullptr ? "" : label);
}

void Recorder::EndRegion() {
  const std::lock_guard lock(mutex_);
  if (!regions_.empty()) regions_.pop_back();
}

void Recorder::AtExit() {
  // A signal handler that calls exit may have interrupted the lock's holder.
  std::unique_lock lock(file_mutex_, std::defer_lock);
  if (operation_depth == 0) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return;
  }
  recording_->End();
  if (recording_->has_launches() || recording_->stopped() || is_fork_) return;
  if (warnings_.empty()) {
    ExplainEmptyRun("the program launched no kernel on a device");
  } else {
    SendNote(Note::kStopped, "");
  }
}

void Recorder::BeforeFork() {
  file_mutex_.lock();
  mutex_.lock();
}

void Recorder::AfterFork(bool in_child) {
  if (in_child) {
    // The child has a history and a file of its own, and none of the threads
    // that were inside the old gate.
    is_fork_ = true;
    if (operation_depth == 0) gate_ = new Gate(settings_.patience);
    if (!stopped_) recording_.emplace(settings_.output, session_);
    for (KernelState& kernel : kernel_storage_) kernel.launches = 0;
  }
  mutex_.unlock();
  file_mutex_.unlock();
}

void Recorder::DeviceStarted(int device, std::string_view type) {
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

void Recorder::DeviceStopped(int device) {
  const std::lock_guard lock(mutex_);
  devices_.erase(device);
}

void Recorder::ImageLoaded(int device, const char* image) {
  const std::lock_guard lock(mutex_);
  DeviceState* state = FindDevice(device);
  if (state == nullptr) return;
  for (const auto& [descriptor, registration] : registrations_) {
    const auto& images = registration.module()->images;
    for (size_t i = 0; i < images.size(); ++i) {
      if (images[i].registered_bytes().data() == image) {
        state->images.push_back(
            std::make_shared<LoadedImage>(registration.module(), i));
      }
    }
  }
}

void Recorder::OperationBegins() {
  if (operation_depth++ == 0) gate_->Enter();
}

void Recorder::OperationEnded() {
  if (--operation_depth == 0) gate_->Leave();
}

void Recorder::Allocated(int device, uint64_t address, uint64_t size,
                         uint64_t host_address) {
  // What was there before would make two runs' hashes differ. Nobody else has
  // the memory yet. With LIBOMPTARGET_INFO, a copy would need a lock that this
  // thread holds.
  if (settings_.hashes && address != 0 &&
      std::getenv("LIBOMPTARGET_INFO") == nullptr) {
    runtime_->Clear(device, address, size)
        .IgnoreError();  // At worst they differ.
  }
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) {
    state->memory.Allocated(address, size, host_address);
  }
}

void Recorder::Freed(int device, uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) state->memory.Freed(address);
}

void Recorder::Written(int device, uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (DeviceState* state = FindDevice(device)) state->memory.Written(address);
}

}  // namespace omprr
