#include "sim/hsa/dispatch.h"

#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/hsa/errors.h"

namespace omprr::sim::hsa {
namespace {

using Packet = hsa_kernel_dispatch_packet_t;

absl::Status CheckGeometry(int dimensions, const LaunchParameters& launch,
                           const KernelMetadata& kernel) {
  const auto incompatible = [](std::string_view message) {
    return Error(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, message);
  };
  if (dimensions < 1 || dimensions > 3) {
    return incompatible("a packet has 1 to 3 dimensions");
  }
  uint64_t work_items = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t grid = launch.grid[axis];
    const uint32_t workgroup = launch.workgroup[axis];
    if (grid == 0 || workgroup == 0) return incompatible("a size is 0");
    if (axis >= dimensions && (grid != 1 || workgroup != 1)) {
      return incompatible("the sizes of an unused dimension must be 1");
    }
    if (kernel.uniform_workgroups && grid % workgroup != 0) {
      return incompatible(absl::StrFormat(
          "it needs whole workgroups, but a grid of %d work-items is no "
          "multiple of %d",
          grid, workgroup));
    }
    work_items *= workgroup;
  }
  const uint32_t limit = std::min(kernel.max_workgroup_size, kMaxWorkgroupSize);
  return Require(work_items <= limit,
                 absl::StrFormat("a workgroup of %d is above its limit of %d",
                                 work_items, limit));
}

absl::Status CheckSegment(std::string_view name, uint32_t size, uint32_t least,
                          uint32_t most) {
  if (size >= least && size <= most) return absl::OkStatus();
  return Error(HSA_STATUS_ERROR_INVALID_ALLOCATION,
               absl::StrFormat("the %s segment has %d bytes, not %d to %d",
                               name, size, least, most));
}

absl::Status CheckPacket(const Packet& packet, const LaunchParameters& launch,
                         const KernelMetadata& kernel) {
  const KernelDescriptor& descriptor = launch.descriptor;
  if (packet.reserved0 != 0 || packet.reserved2 != 0) {
    return Error(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                 "the packet's reserved fields must be 0");
  }
  if (launch.kernarg_address % 16 != 0) {
    return Error(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                 "kernel arguments must be aligned to 16 bytes");
  }
  RETURN_IF_ERROR(CheckGeometry(packet.setup, launch, kernel));
  RETURN_IF_ERROR(CheckSegment("group", launch.group_bytes,
                               descriptor.group_segment_size, kLdsBytes));
  // The fixed size of a kernel with a dynamic stack is only an estimate.
  const bool dynamic = descriptor.Has(KernelDescriptor::kDynamicStack);
  return CheckSegment("private", launch.private_bytes,
                      dynamic ? 0 : descriptor.private_segment_size,
                      kMaxScratchBytes);
}

// Covers every byte: those that the metadata leaves out are "padding".
std::vector<LaunchDescription::Parameter> SplitArguments(
    const KernelMetadata& kernel, std::span<const std::byte> bytes) {
  std::vector<LaunchDescription::Parameter> parameters;
  size_t done = 0;
  const auto take_until = [&](size_t end, const std::string& name) {
    if (end > done)
      parameters.push_back({bytes.subspan(done, end - done), name});
    done = end;
  };
  for (const KernelMetadata::Argument& argument : kernel.arguments) {
    take_until(argument.offset, "padding");
    take_until(argument.offset + argument.size, argument.kind);
  }
  take_until(bytes.size(), "padding");
  return parameters;
}

LaunchDescription Describe(const Packet& packet, const LaunchParameters& launch,
                           const ExecutableSymbol& symbol,
                           std::span<const std::byte> arguments,
                           const DeviceMemory& memory) {
  return {
      .backend = "hsa",
      .device = symbol.image->agent,
      .kernel = symbol.kernel->name,
      .grid = launch.Workgroups(),
      .block = launch.workgroup,
      .shared_bytes = launch.group_bytes,
      .parameters = SplitArguments(*symbol.kernel, arguments),
      .globals = memory.SymbolsIn(symbol.image->address, symbol.image->size),
      .extra = {{"header", packet.header},
                {"setup", packet.setup},
                {"grid_size_x", packet.grid_size_x},
                {"grid_size_y", packet.grid_size_y},
                {"grid_size_z", packet.grid_size_z},
                {"private_bytes", packet.private_segment_size},
                {"has_completion_signal",
                 packet.completion_signal.handle != 0}},
  };
}

}  // namespace

absl::StatusOr<std::unique_ptr<Dispatch>> Dispatch::Start(
    const Packet& packet, const Origin& origin, const System& system,
    const Loader& loader, DeviceMemory& memory, const Variation& variation,
    checks::Session* checks) {
  const ExecutableSymbol* symbol =
      loader.FindKernel(origin.agent, packet.kernel_object);
  if (symbol == nullptr) {
    return Error(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
                 absl::StrFormat("%#x is not a kernel of a frozen executable "
                                 "on the queue's agent",
                                 packet.kernel_object));
  }
  const KernelMetadata& kernel = *symbol->kernel;
  const LaunchParameters parameters = {
      .descriptor = symbol->descriptor,
      .entry = symbol->address + symbol->descriptor.entry_offset,
      .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
      .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y,
                    packet.workgroup_size_z},
      .group_bytes = packet.group_segment_size,
      .private_bytes = packet.private_segment_size,
      .packet_address = reinterpret_cast<uint64_t>(&packet),
      .queue_address = origin.queue_address,
      .kernarg_address = reinterpret_cast<uint64_t>(packet.kernarg_address),
      .dispatch_id = origin.packet_index,
  };
  if (const absl::Status checked = CheckPacket(packet, parameters, kernel);
      !checked.ok()) {
    return Error(CodeOf(checked),
                 absl::StrCat("kernel ", kernel.name, ": ", checked.message()));
  }
  if (const absl::Status readable =
          memory.Check(origin.agent, parameters.kernarg_address,
                       kernel.kernarg_size, Access::kRead);
      !readable.ok()) {
    return Error(HSA_STATUS_ERROR_MEMORY_FAULT,
                 absl::StrCat("the arguments of kernel ", kernel.name, ": ",
                              readable.message()));
  }
  std::vector<std::byte> arguments(kernel.kernarg_size);
  RETURN_IF_ERROR(
      memory.Read(origin.agent, parameters.kernarg_address, arguments));

  return std::unique_ptr<Dispatch>(new Dispatch(
      kernel.name,
      Launch(symbol->image->program, parameters,
             GlobalMemory(memory, origin.agent, system.xnack),
             system.settings.seed, variation, checks),
      LaunchLogEntry(system.settings.log_path,
                     Describe(packet, parameters, *symbol, arguments, memory),
                     memory)));
}

Dispatch::Dispatch(std::string kernel_name, Launch launch,
                   LaunchLogEntry log_entry)
    : kernel_name_(std::move(kernel_name)),
      launch_(std::move(launch)),
      log_entry_(std::move(log_entry)) {}

Dispatch::~Dispatch() {
  absl::Status outcome;
  if (launch_.fault()) {
    outcome = absl::AbortedError(launch_.fault()->message);
  } else if (!launch_.finished()) {
    outcome = absl::CancelledError("its queue was stopped before it ended");
  }
  const absl::Status logged =
      log_entry_.Finish(launch_.approximate_instructions(), outcome);
  if (!logged.ok()) Report(logged.message());
}

}  // namespace omprr::sim::hsa
