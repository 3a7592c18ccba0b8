#include "runtime/hsa/hsa_module.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "formats/image/amd_metadata.h"

namespace omprr::hsa {
namespace {

uint32_t Dimensions(const KernelLaunch& launch) {
  uint32_t count = 3;
  while (count > 1 && launch.blocks[count - 1] == 1 &&
         launch.threads[count - 1] == 1)
    --count;
  return count;
}

// Like libomptarget, this leaves every other implicit argument zero.
std::map<std::string, uint64_t> ImplicitArguments(const KernelLaunch& launch) {
  std::map<std::string, uint64_t> values = {
      {"hidden_grid_dims", Dimensions(launch)},
      {"hidden_dynamic_lds_size", launch.dynamic_shared_bytes}};
  for (int axis = 0; axis < 3; ++axis) {
    const char letter = "xyz"[axis];
    values[std::string("hidden_block_count_") + letter] = launch.blocks[axis];
    values[std::string("hidden_group_size_") + letter] = launch.threads[axis];
  }
  return values;
}

absl::StatusOr<std::string> PackArguments(
    const std::vector<AmdMetadata::Argument>& layout, uint32_t segment_size,
    const KernelLaunch& launch) {
  std::map<std::string, uint64_t> implicit = ImplicitArguments(launch);
  std::string segment(segment_size, '\0');
  size_t used = 0;
  bool fits = true;
  for (const AmdMetadata::Argument& argument : layout) {
    const bool is_implicit = argument.kind.starts_with("hidden_");
    fits = fits && Fits(argument.offset, argument.size, segment_size) &&
           (is_implicit ||
            (used < launch.arguments.size() && argument.size <= kWordSize));
    if (!fits) break;
    const uint64_t value =
        is_implicit ? implicit[argument.kind] : launch.arguments[used++];
    AsBytes(value).copy(&segment[argument.offset], argument.size);
  }
  if (!fits || used != launch.arguments.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat(launch.symbol, " does not take ", launch.arguments.size(),
                     " arguments of 8 bytes"));
  }
  return segment;
}

class HsaModule : public Module {
 public:
  HsaModule(Agent& agent, std::string_view image)
      : agent_(agent), driver_(agent.driver()), image_(image) {}

  absl::Status Load() {
    ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image_));
    ASSIGN_OR_RETURN(metadata_, ReadAmdMetadata(elf));
    // The reader, and the bytes, must outlive the executable.
    hsa_code_object_reader_t reader = {};
    RETURN_IF_ERROR(ROCR_CALL(driver_,
                              hsa_code_object_reader_create_from_memory,
                              image_.data(), image_.size(), &reader));
    cleanup_.Add(
        [this, reader] { driver_.hsa_code_object_reader_destroy(reader); });
    RETURN_IF_ERROR(
        ROCR_CALL(driver_, hsa_executable_create_alt, HSA_PROFILE_FULL,
                  HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO, "", &executable_));
    cleanup_.Add([this] { driver_.hsa_executable_destroy(executable_); });
    RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_executable_load_agent_code_object,
                              executable_, agent_.gpu(), reader, "", nullptr));
    RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_executable_freeze, executable_, ""));

    // A kernel object is the address of the kernel's descriptor in the image.
    for (const ElfFile::Symbol& symbol : elf.Symbols(SHT_DYNSYM)) {
      if (!symbol.name.ends_with(".kd")) continue;
      ASSIGN_OR_RETURN(
          const auto object,
          Query<uint64_t>(std::string(symbol.name),
                          HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT));
      base_ = object - symbol.entry.st_value;
      break;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> FindSymbol(const std::string& name) override {
    return Query<uint64_t>(name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
  }

  std::optional<uint64_t> base() const override { return base_; }

  absl::StatusOr<std::chrono::nanoseconds> Launch(
      const KernelLaunch& launch) override {
    const std::string kernel = launch.symbol + ".kd";
    hsa_kernel_dispatch_packet_t packet = {};
    ASSIGN_OR_RETURN(
        packet.kernel_object,
        Query<uint64_t>(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT));
    ASSIGN_OR_RETURN(
        packet.group_segment_size,
        Query<uint32_t>(kernel,
                        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE));
    ASSIGN_OR_RETURN(
        packet.private_segment_size,
        Query<uint32_t>(
            kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE));
    ASSIGN_OR_RETURN(
        const bool has_dynamic_stack,
        Query<bool>(kernel,
                    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK));
    ASSIGN_OR_RETURN(
        const uint32_t segment_size,
        Query<uint32_t>(
            kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE));
    ASSIGN_OR_RETURN(const std::string arguments,
                     PackArguments(metadata_.arguments[launch.symbol],
                                   segment_size, launch));
    packet.group_segment_size += launch.dynamic_shared_bytes;
    if (has_dynamic_stack)
      packet.private_segment_size =
          std::max(packet.private_segment_size, agent_.stack_size);

    // The grid counts work-items, not workgroups.
    uint16_t* const threads[] = {&packet.workgroup_size_x,
                                 &packet.workgroup_size_y,
                                 &packet.workgroup_size_z};
    uint32_t* const grid[] = {&packet.grid_size_x, &packet.grid_size_y,
                              &packet.grid_size_z};
    for (int axis = 0; axis < 3; ++axis) {
      if (launch.threads[axis] > UINT16_MAX ||
          __builtin_mul_overflow(launch.blocks[axis], launch.threads[axis],
                                 grid[axis])) {
        return absl::InvalidArgumentError(
            "the launch is too large for an AQL packet");
      }
      *threads[axis] = launch.threads[axis];
    }
    packet.setup = Dimensions(launch)
                   << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
    return agent_.Dispatch(packet, arguments);
  }

 private:
  template <typename Value>
  absl::StatusOr<Value> Query(const std::string& name,
                              hsa_executable_symbol_info_t what) const {
    const hsa_agent_t gpu = agent_.gpu();
    hsa_executable_symbol_t symbol = {};
    RETURN_IF_ERROR(
        WithContext(name, ROCR_CALL(driver_, hsa_executable_get_symbol_by_name,
                                    executable_, name.c_str(), &gpu, &symbol)));
    Value value = {};
    RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_executable_symbol_get_info, symbol,
                              what, &value));
    return value;
  }

  Agent& agent_;
  const Driver& driver_;
  const std::string image_;
  AmdMetadata metadata_;
  hsa_executable_t executable_ = {};
  std::optional<uint64_t> base_;
  CleanupStack cleanup_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> LoadModule(Agent& agent,
                                                   std::string_view image) {
  auto module = std::make_unique<HsaModule>(agent, image);
  RETURN_IF_ERROR(module->Load());
  return module;
}

}  // namespace omprr::hsa
