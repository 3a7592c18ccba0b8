#include "runtime/omp/geometry.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "formats/image/abi_version.h"
#include "runtime/backends.h"

namespace omprr::omp {
namespace {

using Mode = KernelEnvironment::Mode;

// The start of <kernel>_kernel_environment, which the optimiser fills in.
struct StoredEnvironment {
  uint8_t uses_state_machine;
  uint8_t may_nest;
  Mode mode;
  int32_t min_threads;
  int32_t max_threads;
  int32_t min_teams;
  int32_t max_teams;
  int32_t reduction_data_size;
  int32_t reduction_buffer_length;  // Until LLVM 22.
};
static_assert(sizeof(StoredEnvironment) == 28);

uint64_t DivideUp(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

// A limit of 0 or less is no limit.
uint64_t Limited(uint64_t value, int64_t limit) {
  return limit > 0 ? std::min<uint64_t>(value, limit) : value;
}

// May lower `threads`, to spread a short loop over more blocks.
uint64_t BlocksForLoop(Mode mode, const pb::Clauses& clauses,
                       uint64_t default_blocks, const Settings& settings,
                       uint64_t& threads) {
  const uint64_t trips = clauses.trip_count();
  if (mode == Mode::kNoLoop)
    return std::max<uint64_t>(DivideUp(trips, threads), 1);
  if (trips == 0) return default_blocks;
  uint64_t blocks = trips;
  if (mode == Mode::kSpmd) {
    if (clauses.threads() == 0 && trips < default_blocks * threads) {
      const uint64_t fewest =
          Limited(threads, settings.min_threads_for_low_trip_count);
      threads = trips < default_blocks * fewest
                    ? fewest
                    : std::min(threads,
                               std::bit_ceil(DivideUp(trips, default_blocks)));
    }
    blocks = DivideUp(trips, threads);
  }
  return settings.reuse_blocks ? std::min(blocks, default_blocks) : blocks;
}

bool IsAmdLoop(const KernelEnvironment& kernel) {
  return kernel.is_from_amdclang && kernel.mode >= Mode::kNoLoop;
}

// Without a loop, each iteration needs a thread. The other kinds stride over
// the grid, and a reduction has scratch memory for a block on each unit.
uint64_t BlocksForAmdLoop(Mode mode, const pb::Clauses& clauses,
                          const pb::GpuLimits& limits, uint64_t threads) {
  constexpr uint64_t kWarpsOnEachUnit = 16;
  const uint64_t all =
      std::max<uint64_t>(DivideUp(clauses.trip_count(), threads), 1);
  if (mode == Mode::kNoLoop) return all;
  if (mode != Mode::kBigJumpLoop) return Limited(all, limits.compute_units());
  if (clauses.teams() > 0) return Limited(all, clauses.teams());
  return Limited(all, kWarpsOnEachUnit * limits.warp_size() *
                          limits.compute_units() / threads);
}

// On AMD, LLVM 23 limits the threads of the whole grid.
uint64_t MostBlocks(const KernelEnvironment& kernel, const pb::Device& device,
                    const Settings& settings, uint64_t threads) {
  const pb::GpuLimits& limits = device.limits();
  const uint64_t most =
      Limited(limits.max_blocks() > 0 ? limits.max_blocks() : UINT32_MAX,
              settings.num_teams);
  if (!kernel.is_from_llvm_23 || !TraitsOf(device.backend()).limits_whole_grid)
    return most;
  return Limited(
      most * Limited(limits.max_threads(), settings.teams_thread_limit) /
          threads,
      UINT32_MAX);
}

}  // namespace

Settings Settings::Read(const std::vector<std::string>& environment) {
  Settings settings;
  for (const std::string& assignment : environment) {
    const auto read = [&]<typename Value>(std::string_view name,
                                          Value& setting) {
      std::string_view text = assignment;
      if (!absl::ConsumePrefix(&text, absl::StrCat(name, "="))) return;
      Value value{};
      if constexpr (std::is_same_v<Value, bool>) {
        if (text == "on" || text == "off") text = text == "on" ? "1" : "0";
        if (absl::SimpleAtob(text, &value)) setting = value;
      } else if (absl::SimpleAtoi(text, &value)) {
        setting = value;
      }
    };
    read("OMP_NUM_TEAMS", settings.num_teams);
    read("OMP_TEAMS_THREAD_LIMIT", settings.teams_thread_limit);
    read("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT",
         settings.min_threads_for_low_trip_count);
    read("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT",
         settings.reuse_blocks);
    read("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", settings.teams_per_compute_unit);
    read("LIBOMPTARGET_SHARED_MEMORY_SIZE", settings.shared_memory_size);
    read("LIBOMPTARGET_DEVICE_RTL_DEBUG", settings.debug_kind);
    read("LIBOMPTARGET_STACK_SIZE", settings.stack_size);
    read("LIBOMPTARGET_HEAP_SIZE", settings.heap_size);
  }
  return settings;
}

KernelEnvironment KernelEnvironment::Of(const ImageLayout& image,
                                        std::string_view kernel,
                                        uint32_t abi_version) {
  const auto bytes_of = [&](std::string_view suffix) {
    const ImageSymbol* symbol = image.Find(absl::StrCat(kernel, suffix));
    return symbol == nullptr ? std::string_view() : symbol->bytes;
  };
  KernelEnvironment result = {
      .is_from_llvm_23 =
          (abi_version != 0 ? abi_version : image.abi_version) >= kAbiOfLlvm23};
  if (const auto shared = image.shared_bytes.find(kernel);
      shared != image.shared_bytes.end())
    result.static_shared_bytes = shared->second;
  if (const std::string_view bytes = bytes_of("_kernel_environment");
      bytes.size() >= sizeof(StoredEnvironment)) {
    const auto stored = Load<StoredEnvironment>(bytes);
    result.mode = stored.mode;
    result.min_threads = stored.min_threads;
    result.max_threads = stored.max_threads;
    result.reduction_data_size = stored.reduction_data_size;
    if (!result.is_from_llvm_23)
      result.reduction_buffer_length = stored.reduction_buffer_length;
  }
  // Upstream never writes this one, and its runtime ignores the mode's own.
  const std::string_view block_size = bytes_of("_wg_size");
  result.is_from_amdclang = block_size.size() >= sizeof(uint16_t) ||
                            image.is_from_amdclang ||
                            result.mode > Mode::kNoLoop;
  if (!result.is_from_amdclang) return result;
  if (const std::string_view mode = bytes_of("_exec_mode"); !mode.empty())
    result.mode = static_cast<Mode>(mode[0]);
  if (block_size.size() >= sizeof(uint16_t) && IsAmdLoop(result))
    result.min_threads = result.max_threads = Load<uint16_t>(block_size);
  return result;
}

Certainty GeometryCertainty(const KernelEnvironment& kernel,
                            const pb::Clauses& clauses) {
  if (!kernel.is_from_amdclang) return Certainty::kCertain;
  switch (kernel.mode) {
    // The compiler makes these only of loops that call no OpenMP routine.
    case Mode::kNoLoop:
      return clauses.trip_count() > 0 ? Certainty::kCertain
                                      : Certainty::kUnknown;
    case Mode::kBigJumpLoop:
      return Certainty::kCertain;
    case Mode::kBare:
    case Mode::kGeneric:
    case Mode::kSpmd:
    case Mode::kGenericSpmd:
      // Its defaults change from one release to the next.
      if (clauses.teams() != 0 && clauses.threads() != 0)
        return Certainty::kCertain;
      return kernel.mode == Mode::kBare ? Certainty::kUnknown
                                        : Certainty::kValid;
    default:
      return Certainty::kUnknown;
  }
}

pb::Geometry ChooseGeometry(const KernelEnvironment& kernel,
                            const pb::Clauses& clauses,
                            const pb::Device& device, const Settings& settings,
                            uint32_t max_threads) {
  const pb::GpuLimits& limits = device.limits();
  const BackendTraits& backend = TraitsOf(device.backend());
  const uint64_t default_blocks = std::max<uint64_t>(
      backend.default_blocks > 0
          ? backend.default_blocks
          : settings.teams_per_compute_unit * limits.compute_units(),
      1);
  // The teams are -1 for a region that has no teams construct.
  uint64_t blocks = clauses.teams() < 0 ? 1 : clauses.teams();
  uint64_t threads = clauses.threads();

  if (kernel.mode != Mode::kBare || blocks == 0 || threads == 0) {
    if (threads == 0) {
      threads = std::max<int64_t>(kernel.min_threads, backend.default_threads);
    } else if (kernel.mode == Mode::kGeneric &&
               !clauses.threads_as_launched()) {
      threads += limits.warp_size();  // For the main thread.
    }
    for (const int64_t limit : std::initializer_list<int64_t>{
             kernel.max_threads, limits.max_threads(),
             settings.teams_thread_limit, max_threads}) {
      threads = Limited(threads, limit);
    }
    if (IsAmdLoop(kernel)) {
      blocks = BlocksForAmdLoop(kernel.mode, clauses, limits, threads);
    } else if (blocks == 0) {
      blocks = BlocksForLoop(kernel.mode, clauses, default_blocks, settings,
                             threads);
    }
    if (kernel.mode != Mode::kNoLoop)
      blocks = Limited(blocks, MostBlocks(kernel, device, settings, threads));
  }
  pb::Geometry geometry;
  geometry.set_blocks(blocks);
  geometry.set_threads(threads);
  const uint32_t asked = clauses.dynamic_shared_bytes();
  if (!kernel.is_from_llvm_23) {
    geometry.set_dynamic_shared_bytes(
        std::max(asked, settings.shared_memory_size));
  } else {
    const bool falls_back =
        clauses.shared_fallback() != 0 &&
        kernel.static_shared_bytes + asked > backend.block_shared_bytes;
    geometry.set_dynamic_shared_bytes(falls_back ? 0 : asked);
  }
  return geometry;
}

}  // namespace omprr::omp
