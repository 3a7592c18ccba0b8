#include "replayer/run/thread_count.h"

#include <dlfcn.h>
#include <omp-tools.h>

#include <atomic>
#include <cstdlib>

namespace omprr {
namespace {

bool is_counting = false;
std::atomic<int> regions_to_skip = 0;
std::atomic<unsigned> most_teams = 1;
std::atomic<unsigned> most_threads = 1;

void Raise(std::atomic<unsigned>& most, unsigned count) {
  unsigned known = most;
  while (known < count && !most.compare_exchange_weak(known, count)) continue;
}

void OnParallelBegin(ompt_data_t*, const ompt_frame_t*, ompt_data_t* region,
                     unsigned, int, const void* caller) {
  // libomp opens a region without a caller in each team, whose threads stay
  // idle unless the kernel has a parallel construct.
  const bool is_skipped = regions_to_skip > 0 && regions_to_skip-- > 0;
  region->value = !is_skipped && caller != nullptr;
}

void OnImplicitTask(ompt_scope_endpoint_t endpoint, ompt_data_t* region,
                    ompt_data_t*, unsigned size, unsigned, int flags) {
  if (endpoint != ompt_scope_begin) return;
  if ((flags & ompt_task_initial) != 0) {
    Raise(most_teams, size);
  } else if (region != nullptr && region->value != 0) {
    Raise(most_threads, size);
  }
}

int Initialize(ompt_function_lookup_t lookup, int, ompt_data_t*) {
  const auto set =
      reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  set(ompt_callback_parallel_begin,
      reinterpret_cast<ompt_callback_t>(OnParallelBegin));
  set(ompt_callback_implicit_task,
      reinterpret_cast<ompt_callback_t>(OnImplicitTask));
  return 1;
}

}  // namespace

void StartCountingThreads(int enclosing_regions) {
  is_counting = true;
  regions_to_skip = enclosing_regions;
  setenv("OMP_TOOL", "enabled", 1);
}

pb::Geometry CountedThreads() {
  pb::Geometry geometry;
  geometry.set_blocks(most_teams);
  geometry.set_threads(most_threads);
  return geometry;
}

}  // namespace omprr

extern "C" [[gnu::visibility("default")]] ompt_start_tool_result_t*
ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {.initialize = omprr::Initialize,
                                          .finalize = [](ompt_data_t*) {}};
  if (omprr::is_counting) return &tool;
  // This definition hides that of a tool which the user has preloaded.
  auto* next = reinterpret_cast<decltype(&ompt_start_tool)>(
      dlsym(RTLD_NEXT, "ompt_start_tool"));
  return next == nullptr ? nullptr : next(version, runtime);
}
