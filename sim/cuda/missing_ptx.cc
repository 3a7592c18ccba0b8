#include "sim/cuda/missing_ptx.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace omprr::sim::cuda {
namespace {

// The optimiser adds calls of these after the rest has been linked in.
constexpr std::string_view kGetters[][2] = {
    {"__kmpc_get_hardware_thread_id_in_block", "%tid.x"},
    {"__kmpc_get_hardware_num_threads_in_block", "%ntid.x"},
    {"__kmpc_get_warp_size", "32"}};
constexpr std::string_view kBarriers[][2] = {
    {"__kmpc_barrier_simple_spmd", "bar.sync 0"},
    {"__kmpc_barrier_simple_generic", "barrier.sync 8"}};

constexpr char kGetter[] = R"(
.weak .func (.param .b32 result) $0() {
  .reg .b32 %value;
  mov.b32 %value, $1;
  st.param.b32 [result], %value;
  ret;
})";
constexpr char kBarrier[] = R"(
.weak .func $0(.param .b64 location, .param .b32 thread) {
  $1;
  ret;
})";

}  // namespace

std::string PtxForWhatIsMissing(const Cubin& cubin) {
  std::string ptx;
  for (const auto& [name, value] : kGetters)
    absl::SubstituteAndAppend(&ptx, kGetter, name, value);
  for (const auto& [name, wait] : kBarriers)
    absl::SubstituteAndAppend(&ptx, kBarrier, name, wait);
  for (const std::string& name : cubin.global_variables) {
    const bool is_the_runtimes =
        name.starts_with("__llvm_") || name.starts_with("__omp_rtl_");
    if (is_the_runtimes &&
        std::ranges::none_of(cubin.ptx, [&](const std::string& unit) {
          return absl::StrContains(unit, name);
        })) {
      absl::StrAppend(&ptx, "\n.weak .global .align 16 .b8 ", name, "[",
                      cubin.sizes_by_variable.find(name)->second, "];");
    }
  }
  return absl::StrCat(".version 6.3\n.target sm_50\n.address_size 64", ptx,
                      "\n");
}

}  // namespace omprr::sim::cuda
