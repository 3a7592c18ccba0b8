#ifndef OMPRR_RUNTIME_BACKENDS_H_
#define OMPRR_RUNTIME_BACKENDS_H_

// What the rest of omprr knows about each backend. Code outside a plugin asks
// this table, and never compares a backend's name.

#include <array>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace omprr {

struct BackendTraits {
  // Which devices run code that was built for an architecture.
  enum class Fit : uint8_t {
    kSameArchitecture,
    kComputeCapability,  // "sm_80" runs on "sm_86".
    kTargetId,           // "gfx90a" runs on "gfx90a:xnack-".
  };

  // What makes loadable code, and what `omprr flags` must find for Clang.
  enum class Toolchain : uint8_t {
    kNative,  // Clang links a shared library.
    kCuda,    // Clang writes PTX, and ptxas assembles it.
    kRocm,    // Clang links a code object.
  };

  // Its plugin is libomprr_<name>.so.
  std::string_view name;
  // What else the command line takes for it.
  std::array<std::string_view, 2> aliases = {};
  // Its kernels run in the process that launches them. They share its memory
  // and its libraries, and have no blocks or threads to choose.
  bool is_cpu = false;
  // It drives the GPUs of other backends, and describes them as theirs. No
  // program is recorded on it, "*" leaves it out, and no image is built for it.
  bool is_replay_only = false;
  // --simulate replaces its driver.
  bool has_simulator = false;
  // What that can be, with spaces between. The first is its default.
  std::string_view simulated_processors;
  // Its plugin can put memory at the addresses that a capture recorded.
  bool grants_addresses = false;

  // For messages, as in "an architecture of NVIDIA's such as sm_90".
  std::string_view vendor;
  std::string_view example_architecture;

  // How the names of its GPUs' architectures start.
  std::string_view architecture_prefix;
  std::string_view triple;
  // As in LLVMInitializeNVPTXTarget. Empty if libomptarget's JIT needs no help.
  std::string_view llvm_target;
  // As in libomptarget-nvptx-sm_90.bc.
  std::string_view device_runtime;
  Fit fit = Fit::kSameArchitecture;
  Toolchain toolchain = Toolchain::kNative;
  // Bitcode is compiled for its debug information in this order, from 1. The
  // backend whose code is the most likely to name a variable comes first.
  int debug_info_order = 0;

  // libomptarget's choices for a launch without clauses. With no default for
  // the blocks, it starts a few on each compute unit.
  uint32_t default_blocks = 0;
  uint32_t default_threads = 256;
  // The shared memory that a block gets without asking for more.
  uint32_t block_shared_bytes = 0;
  // Its limit on a grid counts threads, not blocks.
  bool limits_whole_grid = false;
  // malloc in a kernel takes memory that the host set aside, not the driver.
  bool needs_heap_from_host = false;
};

// In the order in which omprr lists them.
inline constexpr BackendTraits kBackendTable[] = {
    {
        .name = "host",
        .aliases = {"cpu"},
        .is_cpu = true,
        .grants_addresses = true,
        .triple = "x86_64-pc-linux-gnu",
        .debug_info_order = 2,
    },
    {
        .name = "cuda",
        .aliases = {"nvidia"},
        .has_simulator = true,
        .simulated_processors = "sm_90 sm_89 sm_87 sm_86 sm_80 sm_75 sm_72 "
                                "sm_70 sm_62 sm_61 sm_60 sm_53 sm_52 sm_50",
        .grants_addresses = true,
        .vendor = "NVIDIA",
        .example_architecture = "sm_90",
        .architecture_prefix = "sm_",
        .triple = "nvptx64-nvidia-cuda",
        .llvm_target = "NVPTX",
        .device_runtime = "nvptx",
        .fit = BackendTraits::Fit::kComputeCapability,
        .toolchain = BackendTraits::Toolchain::kCuda,
        .debug_info_order = 3,
        .default_blocks = 3200,
        .default_threads = 128,
        .block_shared_bytes = 48 << 10,
    },
    {
        .name = "hsa",
        .aliases = {"amd", "hip"},
        .has_simulator = true,
        .simulated_processors = "gfx90a gfx942",
        .grants_addresses = true,
        .vendor = "AMD",
        .example_architecture = "gfx90a",
        .architecture_prefix = "gfx",
        .triple = "amdgcn-amd-amdhsa",
        .llvm_target = "AMDGPU",
        .device_runtime = "amdgpu",
        .fit = BackendTraits::Fit::kTargetId,
        .toolchain = BackendTraits::Toolchain::kRocm,
        .debug_info_order = 1,
        .default_threads = 256,
        .block_shared_bytes = 64 << 10,
        .limits_whole_grid = true,
        .needs_heap_from_host = true,
    },
    {
        .name = "offload",
        .is_replay_only = true,
        .has_simulator = true,
    },
};

// The table's names.
inline constexpr auto kBackends = [] {
  std::array<std::string_view, std::size(kBackendTable)> names;
  for (size_t i = 0; i < names.size(); ++i) names[i] = kBackendTable[i].name;
  return names;
}();

// A damaged capture, or a later omprr's, may name a backend that has no row.
// That one gets a row of defaults, with an empty name.
const BackendTraits& TraitsOf(std::string_view backend);

inline bool IsCpu(std::string_view backend) { return TraitsOf(backend).is_cpu; }

// Whether it is a GPU vendor's own backend: one that images are built for.
bool IsVendorGpu(std::string_view backend);

// For what a user wrote, in lower case: a name or an alias. Null if neither.
const BackendTraits* FindBackend(std::string_view name);

// The backend of a GPU architecture such as "sm_90". Null for any other text.
const BackendTraits* FindGpuBackend(std::string_view architecture);

// The backends that images are built for, by their debug_info_order.
std::vector<std::string_view> BackendsInDebugInfoOrder();

// "host, cuda, hsa or offload". With "*", "host, cuda, hsa, offload or *".
std::string BackendChoices(std::string_view extra = "");

// The same, of the backends for which IsVendorGpu holds: "cuda or hsa".
std::string GpuBackendChoices(std::string_view extra = "");

}  // namespace omprr

#endif  // OMPRR_RUNTIME_BACKENDS_H_
