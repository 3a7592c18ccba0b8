// The Interceptor's handling of launches.

#include <chrono>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/text.h"
#include "recorder/intercept/device_description.h"
#include "recorder/intercept/interceptor.h"
#include "recorder/notes.h"
#include "recorder/snapshot/caveats.h"
#include "recorder/snapshot/snapshot.h"
#include "runtime/backends.h"
#include "runtime/host/thread_state.h"

namespace omprr {
namespace {

using Clock = std::chrono::steady_clock;

void AddOverlapCaveat(Caveats& caveats) {
  caveats.Add()->set_kind(pb::Caveat::OVERLAPPED);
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

// Workers that spin after a kernel keep the snapshot's threads from their
// processors. But those that sleep slow a kernel which has many barriers.
bool IsWorthResting(std::chrono::nanoseconds snapshot,
                    std::chrono::nanoseconds kernel) {
  return snapshot > std::chrono::microseconds(300) && kernel.count() > 0 &&
         kernel < 16 * snapshot;
}

}  // namespace

int Interceptor::FindImage(const DeviceState& device,
                           const ProgramModule& module) {
  for (size_t i = 0; i < device.images.size(); ++i) {
    if (device.images[i]->module().get() == &module) return i;
  }
  return -1;
}

void Interceptor::Describe(DeviceState& device) {
  std::call_once(device.described, [&] {
    const absl::StatusOr<pb::Device> found =
        IsCpu(device.outline.backend())
            ? device.outline
            : DescribeGpu(device.outline, device.earlier_of_its_architecture,
                          guest_.directory);
    if (!found.ok()) {
      WarnOnce(absl::StrCat(
          "cannot identify a GPU, so the capture calls it simulated: ",
          found.status().message()));
    }
    device.description = found.value_or(device.outline);
    device.driver.emplace(device.description, guest_.directory,
                          settings_.device_hashing);
  });
}

bool Interceptor::Captures(const KernelState& kernel, uint64_t ordinal) const {
  return kernel.matches_filter.value_or(false) &&
         capturing_.value_or(settings_.launches.Contains(ordinal));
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
    Describe(*plan.device);
    lock.lock();
  }
  if (!kernel.matches_filter.has_value()) {
    const std::string_view file =
        SourceFileOf(call.location, call.arguments.maps());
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
    const auto environment = omp::KernelEnvironment::Of(
        *code.layout, kernel.description.symbol(), call.arguments.version);
    if (!environment.is_from_amdclang) {
      *entry.mutable_geometry() =
          omp::ChooseGeometry(environment, entry.clauses(),
                              plan.device->description, offload_settings_);
    }
  }
  if (Captures(kernel, entry.ordinal())) {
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
        "with Clang 19 to 23, or use a newer omprr."));
    return pass_through();
  }
  const KernelCall call = {
      location,   DeviceNumber(device),      teams, threads, kernel,
      *arguments, __builtin_frame_address(0)};
  if (const std::optional<int> result = RunRepeat(call, no_cancellation))
    return *result;
  std::optional<Plan> plan = PlanLaunch(call);
  if (!plan.has_value()) return pass_through();

  const Construct construct(location, call.device, call.arguments.maps());
  if (plan->images.empty()) return RunSeen(call, *plan, no_cancellation);
  if (operation_depth_ > 0 || !gate_->EnterAlone()) {
    AddOverlapCaveat(*plan->entry.mutable_caveats());
    return RunSeen(call, *plan, no_cancellation);
  }
  operation_depth_ = 1;
  const absl::Cleanup leave = [&] {
    operation_depth_ = 0;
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
  RememberForRepeats(call, plan);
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
      .copied_chunks = plan.device->copied_chunks,
      .module_id =
          [&](int image) {
            return file_->ModuleId(plan.images[image]->module());
          },
      .is_cpu = IsCpu(plan.device->description.backend()),
      .first_serial = table.next_serial(),
      .uncaptured_launches = uncaptured_launches_,
      .all_memory = settings_.all_memory && !settings_.hashes,
      .allocations_are_cleared = new_memory_.has_value(),
      .table_is_complete = plan.silenced_by.empty(),
      .is_for_hashing = settings_.hashes};
  for (const std::shared_ptr<LoadedImage>& image : plan.images) {
    source.images.push_back(image->Locate(memory, settings_.hashes));
  }
  return source;
}

void Interceptor::ChooseHostReach(const KernelCall& call, DeviceState& device,
                                  SnapshotSource& source) {
  using enum SnapshotSource::HostReach;
  const bool may_be_zero_copy = device.description.reaches_host_memory();
  if (!device.maps_in_place.has_value())
    device.maps_in_place =
        may_be_zero_copy && runtime_->MapsInPlace(call.location, call.device);
  source.shares_host_memory = requires_unified_memory_ || *device.maps_in_place;
  source.may_hold_host_memory = settings_.host_memory != HostMemory::kNever;
  if (!source.may_hold_host_memory ||
      !(source.shares_host_memory || source.is_cpu || may_be_zero_copy))
    return;
  if (source.shares_host_memory ||
      settings_.host_memory == HostMemory::kAlways) {
    source.host_reach = kAll;
  } else if (!settings_.hashes) {
    // A run on a GPU that lacks the host's memory must hash the same variables.
    source.host_reach = kFromParameters;
  }
}

int Interceptor::RunCaptured(const KernelCall& call, Plan& plan,
                             const NoCancellation& no_cancellation) {
  NoteAttachments(call.device, call.arguments.maps());
  const absl::StatusOr<ImageLayout>& layout = plan.images[0]->image().layout;
  HostObjects host(host_symbols_, layout.ok() ? &*layout : nullptr,
                   call.arguments.maps(), call.callers_stack);
  const OffloadMemory memory(*runtime_, call.device, *plan.device->driver,
                             host);
  SnapshotSource source = SourceFor(plan, memory);
  ChooseHostReach(call, *plan.device, source);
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
  const Clock::time_point start = Clock::now();
  with_writer([&](CaptureWriter& writer) {
    return snapshot->TakeBefore(writer, plan.entry);
  });
  const bool rests_workers =
      source.is_cpu &&
      IsWorthResting(Clock::now() - start, plan.kernel->longest_captured_run);
  if (watches_mappings_) plan.device->mappings.AddStaleValues(source, *inputs);
  pb::Completion completion;
  completion.set_index(BeginEntry(plan, inputs));

  gate_->KernelStarted();
  const int result = RunInto(completion, no_cancellation, [&] {
    std::optional<SleepingWorkers> sleeping;
    if (rests_workers) sleeping.emplace(runtime_->library());
    return launch.Run();
  });
  plan.kernel->longest_captured_run =
      std::max(plan.kernel->longest_captured_run,
               std::chrono::nanoseconds(completion.duration_nanoseconds()));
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
  {
    const std::lock_guard lock(mutex_);
    plan.device->memory.ForgetBorrowed();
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

}  // namespace omprr
