#include "runtime/host/thread_state.h"

#include <dlfcn.h>
#include <fpu_control.h>
#include <xmmintrin.h>

#include <atomic>
#include <cstdint>

#include "runtime/omp/abi.h"

namespace omprr {
namespace {

// The rest of MXCSR holds sticky exception flags.
constexpr uint32_t kMxcsrModes = 0xffc0;

// Does nothing if the runtime lacks the function.
template <typename Result = int, typename... Arguments>
Result Call(void* library, const char* name, Arguments... arguments) {
  void* function = dlsym(library, name);
  if (function == nullptr) return Result();
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

class FloatingPointModes {
 public:
  explicit FloatingPointModes(const pb::ThreadState& state) {
    _FPU_GETCW(x87_control_);
    if (state.has_mxcsr()) _mm_setcsr(state.mxcsr() & kMxcsrModes);
    fpu_control_t wanted =
        state.has_x87_control() ? state.x87_control() : x87_control_;
    _FPU_SETCW(wanted);
  }
  ~FloatingPointModes() {
    _mm_setcsr(mxcsr_);
    _FPU_SETCW(x87_control_);
  }

 private:
  uint32_t mxcsr_ = _mm_getcsr();
  fpu_control_t x87_control_ = 0;
};

void SetControlVariables(void* library, const pb::ThreadState& state) {
  const auto set_if_positive = [&](const char* name, int value) {
    if (value > 0) Call<void>(library, name, value);
  };
  set_if_positive("omp_set_num_threads", state.max_threads());
  set_if_positive("omp_set_num_teams", state.max_teams());
  set_if_positive("omp_set_teams_thread_limit", state.teams_thread_limit());
  Call<void>(library, "omp_set_dynamic", int{state.dynamic()});
  Call<void>(library, "omp_set_default_device", state.default_device());
  if (state.has_max_active_levels()) {
    Call<void>(library, "omp_set_max_active_levels", state.max_active_levels());
  }
  if (state.has_schedule_kind()) {
    Call<void>(library, "omp_set_schedule", state.schedule_kind(),
               state.schedule_chunk());
  }
  // It comes from `target thread_limit`, and has no setter in the API.
  if (state.thread_limit() > 0 &&
      state.thread_limit() != Call(library, "omp_get_thread_limit")) {
    const omp::SourceIdent nowhere = {.text = ";unknown;unknown;0;0;;"};
    Call<void>(library, "__kmpc_set_thread_limit", &nowhere,
               Call(library, "__kmpc_global_thread_num", &nowhere),
               state.thread_limit());
  }
}

struct Nesting {
  void* library;
  const pb::ThreadState& state;
  const std::function<void()>& body;
  int level;
};

// Repeats the order that libomp's fork and join give, where ThreadSanitizer can
// see it.
void Synchronise() {
  static std::atomic<unsigned> count;
  ++count;
}

// Opens the recorded parallel regions, one inside the other.
void Enter(const Nesting& outer) {
  void* library = outer.library;
  if (outer.level == outer.state.teams_size()) {
    SetControlVariables(library, outer.state);
    const FloatingPointModes modes(outer.state);
    outer.body();
    return;
  }
  const auto member = [](void* argument) {
    Synchronise();
    Nesting inner = *static_cast<const Nesting*>(argument);
    const int thread = inner.state.teams(inner.level++).thread();
    // If the team came out smaller, its last thread stands in.
    if (Call(inner.library, "omp_get_thread_num") ==
        std::min(thread, Call(inner.library, "omp_get_num_threads") - 1)) {
      Enter(inner);
    }
    Synchronise();
  };
  Call<void>(library, "omp_set_dynamic", 0);
  Call<void>(library, "omp_set_max_active_levels", outer.level + 1);
  Synchronise();
  Call<void>(library, "GOMP_parallel", +member, &outer,
             outer.state.teams(outer.level).size(), 0);
  Synchronise();
}

}  // namespace

pb::ThreadState ReadThreadState(void* library) {
  pb::ThreadState state;
  const int levels = Call(library, "omp_get_level");
  for (int level = 1; level <= levels; ++level) {
    pb::ThreadState::Team& team = *state.add_teams();
    team.set_size(Call(library, "omp_get_team_size", level));
    team.set_thread(Call(library, "omp_get_ancestor_thread_num", level));
  }
  state.set_max_threads(Call(library, "omp_get_max_threads"));
  state.set_thread_limit(Call(library, "omp_get_thread_limit"));
  state.set_max_active_levels(Call(library, "omp_get_max_active_levels"));
  state.set_max_teams(Call(library, "omp_get_max_teams"));
  state.set_teams_thread_limit(Call(library, "omp_get_teams_thread_limit"));
  state.set_dynamic(Call(library, "omp_get_dynamic") != 0);
  uint32_t kind = 0;
  int chunk = 0;
  Call<void>(library, "omp_get_schedule", &kind, &chunk);
  state.set_schedule_kind(kind);
  state.set_schedule_chunk(chunk);
  state.set_device_count(Call(library, "omp_get_num_devices"));
  state.set_default_device(Call(library, "omp_get_default_device"));
  state.set_mxcsr(_mm_getcsr() & kMxcsrModes);
  fpu_control_t x87_control = 0;
  _FPU_GETCW(x87_control);
  state.set_x87_control(x87_control);
  return state;
}

SleepingWorkers::SleepingWorkers(void* library)
    : library_(library), block_time_(Call(library, "kmp_get_blocktime")) {
  if (block_time_ != 0) Call<void>(library_, "kmp_set_blocktime", 0);
}

SleepingWorkers::~SleepingWorkers() {
  if (block_time_ != 0) Call<void>(library_, "kmp_set_blocktime", block_time_);
}

void RunInThreadState(void* library, const pb::ThreadState& state,
                      const std::function<void()>& body) {
  const bool uses_openmp = dlsym(library, "GOMP_parallel") != nullptr;
  Enter({library, state, body, uses_openmp ? 0 : state.teams_size()});
}

}  // namespace omprr
