// The Interceptor's handling of the program's modules.

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "recorder/intercept/device_description.h"
#include "recorder/intercept/interceptor.h"
#include "runtime/backends.h"
#include "runtime/host/heap_watch.h"
#include "runtime/simulated_gpus.h"

namespace omprr {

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
  if ((*module)->table.requires_unified_memory) requires_unified_memory_ = true;
  if (settings_.simulate) {
    std::vector<ImageDescription> images;
    for (const ProgramModule::Image& image : (*module)->images)
      images.push_back(image.description);
    ChooseSimulatedGpus(images, {}, requires_unified_memory_);
  }
  WatchHeapFor(**module);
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

// Objects must be seen when they are allocated, which may be long before any
// device has started.
void Interceptor::WatchHeapFor(const ProgramModule& module) {
  if (settings_.host_memory == HostMemory::kNever) return;
  const char* xnack = std::getenv("HSA_XNACK");
  const bool may_be_zero_copy =
      xnack != nullptr && std::string_view(xnack) == "1" &&
      std::ranges::any_of(module.images, [](const ProgramModule::Image& image) {
        return TraitsOf(image.description.backend).fit ==
               BackendTraits::Fit::kTargetId;
      });
  if (requires_unified_memory_ || may_be_zero_copy ||
      settings_.host_memory == HostMemory::kAlways) {
    heap_watch::WatchProgram();
    heap_watch::IgnoreObjectsOf(
        reinterpret_cast<void*>(guest_.real->register_lib));
    heap_watch::IgnoreObjectsOf(
        reinterpret_cast<void*>(heap_watch::WatchProgram));
  }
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

}  // namespace omprr
