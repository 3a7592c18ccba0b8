#include "runtime/omp/program.h"

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/image/abi_version.h"
#include "runtime/backends.h"
#include "runtime/omp/abi.h"

namespace omprr::omp {
namespace {

// What a kernel gets when it needs no launch environment.
constexpr uint64_t kNoLaunchEnvironment = ~uint64_t{0};

constexpr char kHeapVariable[] = "__omp_rtl_device_memory_pool";
constexpr uint64_t kDefaultHeapSize = 512 << 20;

struct DeviceEnvironment {
  uint32_t debug_kind;
  uint32_t device_count;
  uint32_t device_number;
  uint32_t dynamic_shared_bytes;
  uint64_t clock_hertz;
  // Pairs of a host and a device address, in order.
  uint64_t indirect_call_table;
  uint64_t indirect_call_count;
  uint64_t hardware_parallelism;
};

struct LaunchEnvironment {
  uint32_t teams_done;
  uint32_t iteration;
  uint64_t reduction_buffer;
};

struct LaunchEnvironment23 {
  uint64_t reduction_buffer;
  uint64_t fallback_memory;
  uint32_t teams_done;
  uint32_t dynamic_shared_bytes;
  uint64_t fallback;  // One byte, and padding.
};

struct Heap {
  uint64_t cursor;
  uint64_t size;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Program>> Program::Load(Device& device,
                                                       Source source) {
  std::unique_ptr<Program> program(new Program(device, std::move(source)));
  const Settings& settings = program->source_.settings;
  RETURN_IF_ERROR(device.SetSizes(settings.stack_size, settings.heap_size));
  std::string_view bytes = program->source_.bytes;
  program->exported_ = WithStaticsExported(bytes, *program->source_.layout);
  if (!program->exported_.empty()) bytes = program->exported_;
  ASSIGN_OR_RETURN(program->module_, device.Load(bytes));
  if (!program->source_.device.has_limits()) return program;

  RETURN_IF_ERROR(program->WriteDeviceEnvironment());
  RETURN_IF_ERROR(program->CreateHeap());
  RETURN_IF_ERROR(
      WithContext("in the image's constructors", program->RunConstructors()));
  if (!program->heap_state_.empty())
    RETURN_IF_ERROR(device.Read(program->heap_address_, program->heap_state_));
  return program;
}

absl::Status Program::WriteVariable(const std::string& name,
                                    std::string_view bytes) {
  const ImageSymbol* symbol = source_.layout->Find(name);
  if (symbol == nullptr) return absl::OkStatus();
  if (symbol->size != bytes.size()) {
    return absl::UnimplementedError(
        absl::StrCat(name, " has a layout that is unknown; use a newer omprr"));
  }
  ASSIGN_OR_RETURN(const uint64_t address, module_->FindSymbol(name));
  return device_.Write(address, bytes);
}

absl::StatusOr<uint64_t> Program::Reserve(uint64_t size, Buffers& owner) {
  ASSIGN_OR_RETURN(owner.emplace_back(), device_.Allocate(size, kWordSize));
  return owner.back()->address();
}

absl::StatusOr<uint64_t> Program::Upload(std::string_view bytes,
                                         Buffers& owner) {
  ASSIGN_OR_RETURN(const uint64_t address, Reserve(bytes.size(), owner));
  RETURN_IF_ERROR(device_.Write(address, bytes));
  return address;
}

absl::StatusOr<std::map<uint64_t, uint64_t>> Program::IndirectFunctions() {
  std::map<uint64_t, uint64_t> functions;
  if (source_.module == nullptr) return functions;
  for (const auto& function : source_.module->indirect_functions()) {
    const ImageSymbol* holder =
        FindIndirectFunction(*source_.layout, function.symbol());
    if (holder == nullptr) continue;
    char address[kWordSize];
    ASSIGN_OR_RETURN(const uint64_t slot, module_->FindSymbol(holder->name));
    RETURN_IF_ERROR(device_.Read(slot, address));
    functions[function.host_address()] = omprr::Load<uint64_t>(address);
  }
  return functions;
}

absl::Status Program::WriteDeviceEnvironment() {
  ASSIGN_OR_RETURN(const auto functions, IndirectFunctions());
  std::string pairs;
  for (const auto& [host, device] : functions)
    absl::StrAppend(&pairs, AsBytes(host), AsBytes(device));
  uint64_t table = 0;
  if (!pairs.empty()) {
    ASSIGN_OR_RETURN(table, Upload(pairs, buffers_));
  }
  const pb::GpuLimits& limits = source_.device.limits();
  return WriteVariable(
      "__omp_rtl_device_environment",
      AsBytes(DeviceEnvironment{
          .debug_kind = source_.settings.debug_kind,
          .device_count = limits.device_count(),
          .device_number = source_.device.index(),
          .dynamic_shared_bytes = source_.layout->abi_version >= kAbiOfLlvm23
                                      ? 0
                                      : source_.settings.shared_memory_size,
          .clock_hertz = limits.clock_hertz(),
          .indirect_call_table = table,
          .indirect_call_count = functions.size(),
          .hardware_parallelism =
              uint64_t{limits.compute_units()} * limits.warps_per_unit()}));
}

// LLVM 19's malloc on AMD GPUs moves a cursor through memory that the host
// gives it, and later ones through the image. CUDA's driver has a heap of its
// own.
absl::Status Program::CreateHeap() {
  if (source_.layout->has_arena && module_->base().has_value()) {
    heap_address_ = *module_->base() +
                    source_.layout->Find(ImageLayout::kArenaCursor)->value;
    heap_state_.resize(kWordSize);
    return absl::OkStatus();
  }
  if (!TraitsOf(source_.device.backend()).needs_heap_from_host ||
      source_.layout->Find(kHeapVariable) == nullptr) {
    return absl::OkStatus();
  }
  const uint64_t size = source_.settings.heap_size > 0
                            ? source_.settings.heap_size
                            : kDefaultHeapSize;
  ASSIGN_OR_RETURN(buffers_.emplace_back(), device_.Allocate(size, kWordSize));
  ASSIGN_OR_RETURN(heap_address_, module_->FindSymbol(kHeapVariable));
  heap_state_ = AsBytes(Heap{buffers_.back()->address(), size});
  constexpr uint64_t kNoStatistics[] = {0, 0, ~uint64_t{0}, 0};
  RETURN_IF_ERROR(WriteVariable("__omp_rtl_device_memory_pool_tracker",
                                AsBytes(kNoStatistics)));
  return WriteVariable(kHeapVariable, heap_state_);
}

absl::Status Program::RunConstructors() {
  if (module_->has_run_constructors()) return absl::OkStatus();
  if (source_.layout->Find("amdgcn.device.init") != nullptr) {
    return module_->Launch({.symbol = "amdgcn.device.init"}).status();
  }
  // NVIDIA's linker makes no array of them, so each has a variable whose name
  // ends in its priority.
  std::multimap<uint32_t, std::string> by_priority;
  for (const auto& [key, symbol] : source_.layout->symbols) {
    uint32_t priority = 0;
    if (key.starts_with("__init_array_object_") &&
        absl::SimpleAtoi(key.substr(key.rfind('_') + 1), &priority)) {
      by_priority.emplace(priority, symbol.name);
    }
  }
  if (by_priority.empty()) return absl::OkStatus();
  std::string functions;
  for (const auto& [priority, name] : by_priority) {
    char function[kWordSize];
    ASSIGN_OR_RETURN(const uint64_t address, module_->FindSymbol(name));
    RETURN_IF_ERROR(device_.Read(address, function));
    functions.append(function, kWordSize);
  }
  ASSIGN_OR_RETURN(const uint64_t start, Upload(functions, buffers_));
  RETURN_IF_ERROR(WriteVariable("__init_array_start", AsBytes(start)));
  RETURN_IF_ERROR(
      WriteVariable("__init_array_end", AsBytes(start + functions.size())));
  return module_->Launch({.symbol = "nvptx$device$init"}).status();
}

absl::StatusOr<uint64_t> Program::CreateLaunchEnvironment(
    const KernelEnvironment& kernel, const pb::Clauses& clauses,
    const KernelLaunch& launch, Buffers& owner) {
  const int64_t slots = kernel.is_from_llvm_23 ? int64_t{launch.blocks[0]}
                                               : kernel.reduction_buffer_length;
  uint64_t buffer = 0;
  if (kernel.reduction_data_size > 0 && slots > 0) {
    ASSIGN_OR_RETURN(buffer,
                     Reserve(kernel.reduction_data_size * slots, owner));
  }
  const uint32_t asked =
      kernel.is_from_llvm_23 ? clauses.dynamic_shared_bytes() : 0;
  if (buffer == 0 && asked == 0) return kNoLaunchEnvironment;
  if (!kernel.is_from_llvm_23)
    return Upload(AsBytes(LaunchEnvironment{.reduction_buffer = buffer}),
                  owner);

  LaunchEnvironment23 environment = {
      .reduction_buffer = buffer,
      .dynamic_shared_bytes = launch.dynamic_shared_bytes};
  if (asked > launch.dynamic_shared_bytes)
    environment.fallback = clauses.shared_fallback();
  if (SharedFallback(environment.fallback) == SharedFallback::kGlobalMemory) {
    environment.dynamic_shared_bytes = asked;
    ASSIGN_OR_RETURN(environment.fallback_memory,
                     Reserve(uint64_t{asked} * launch.blocks[0] *
                                 launch.blocks[1] * launch.blocks[2],
                             owner));
  }
  return Upload(AsBytes(environment), owner);
}

absl::StatusOr<Execution> Program::Run(const Invocation& invocation) {
  const KernelAbi* abi = FindKernelAbi(invocation.abi_version);
  if (abi == nullptr && invocation.abi_version != 0) {
    return absl::UnimplementedError(
        absl::StrCat("kernel ABI version ", invocation.abi_version,
                     " is unknown; use a newer omprr"));
  }
  KernelLaunch launch = {.symbol = invocation.symbol,
                         .arguments = invocation.parameters,
                         .thread_state = invocation.thread_state};
  Execution execution = {};
  uint64_t environment = kNoLaunchEnvironment;
  Buffers scratch;
  if (source_.device.has_limits()) {
    const auto kernel = KernelEnvironment::Of(
        *source_.layout, invocation.symbol, invocation.abi_version);
    const pb::Geometry& geometry = execution.geometry.emplace(ChooseGeometry(
        kernel, invocation.clauses, source_.device, source_.settings,
        module_->MaxThreads(invocation.symbol)));
    launch.blocks[0] = geometry.blocks();
    launch.threads[0] = geometry.threads();
    launch.dynamic_shared_bytes = geometry.dynamic_shared_bytes();
    if (const auto& more = invocation.clauses.more_dimensions();
        more.size() == 4) {
      std::copy_n(more.begin(), 2, &launch.blocks[1]);
      std::copy_n(more.begin() + 2, 2, &launch.threads[1]);
    }
    ASSIGN_OR_RETURN(
        environment,
        CreateLaunchEnvironment(kernel, invocation.clauses, launch, scratch));
    // Nothing is ever freed there, so a long replay would run out.
    if (!heap_state_.empty())
      RETURN_IF_ERROR(device_.Write(heap_address_, heap_state_));
  }
  // Without an ABI, the environment is among the parameters already.
  if (abi != nullptr) {
    launch.arguments.insert(abi->environment_is_last ? launch.arguments.end()
                                                     : launch.arguments.begin(),
                            environment);
  }
  std::vector<uint64_t> values;
  std::vector<uint64_t> pointers;
  if (!source_.device.has_limits() &&
      (abi != nullptr ? abi->cpu_takes_array
                      : source_.layout->abi_version >= kAbiOfLlvm23)) {
    values = std::move(launch.arguments);
    for (const uint64_t& value : values) pointers.push_back(AddressOf(&value));
    launch.arguments = {AddressOf(pointers.data())};
  }
  ASSIGN_OR_RETURN(execution.elapsed, module_->Launch(launch));
  return execution;
}

}  // namespace omprr::omp
