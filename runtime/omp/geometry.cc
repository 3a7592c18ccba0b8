#include "runtime/omp/geometry.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "runtime/backends.h"

namespace omprr::omp {
namespace {

using Mode = KernelEnvironment::Mode;

static_assert(sizeof(KernelEnvironment) == 28);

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
                                        std::string_view kernel) {
  const ImageSymbol* symbol =
      image.Find(absl::StrCat(kernel, "_kernel_environment"));
  if (symbol == nullptr || symbol->bytes.size() < sizeof(KernelEnvironment))
    return {};
  return Load<KernelEnvironment>(symbol->bytes);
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
    if (blocks == 0)
      blocks = BlocksForLoop(kernel.mode, clauses, default_blocks, settings,
                             threads);
    if (kernel.mode != Mode::kNoLoop) {
      blocks =
          Limited(Limited(blocks, limits.max_blocks()), settings.num_teams);
    }
  }
  pb::Geometry geometry;
  geometry.set_blocks(blocks);
  geometry.set_threads(threads);
  geometry.set_dynamic_shared_bytes(
      std::max(clauses.dynamic_shared_bytes(), settings.shared_memory_size));
  return geometry;
}

}  // namespace omprr::omp
