// The calls for signals. One lock orders everything, so the memory orders in
// their names make no difference.

#include <algorithm>
#include <memory>
#include <span>

#include "base/status_macros.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

using Value = hsa_signal_value_t;

absl::Status Create(Runtime& runtime, Value initial, uint32_t consumer_count,
                    const hsa_agent_t* consumers, hsa_signal_t* out) {
  RETURN_IF_ERROR(Require(out != nullptr && (consumer_count == 0 || consumers),
                          "a pointer is null"));
  for (const hsa_agent_t agent : std::span(consumers, consumer_count)) {
    RETURN_IF_ERROR(runtime.system.FindAgent(agent).status());
  }
  return Give(out, runtime.signals.Add(
                       std::make_shared<Signal>(Signal{.value = initial})));
}

absl::StatusOr<std::shared_ptr<Signal>> FindOrdinary(const Runtime& runtime,
                                                     hsa_signal_t handle) {
  ASSIGN_OR_RETURN(auto signal, runtime.signals.Find(handle.handle));
  if (!signal->is_doorbell) return signal;
  return Error(HSA_STATUS_ERROR_INVALID_SIGNAL,
               "a doorbell can only be stored to");
}

void Store(const char* function, hsa_signal_t handle, Value value) {
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock&) {
    ASSIGN_OR_RETURN(const auto signal, runtime.signals.Find(handle.handle));
    // Several producers may ring a doorbell out of order.
    signal->Set(signal->is_doorbell ? std::max(signal->value, value) : value);
    runtime.engine.Notify();
    return absl::OkStatus();
  });
}

void Add(const char* function, hsa_signal_t handle, uint64_t amount) {
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock&) {
    ASSIGN_OR_RETURN(const auto signal, FindOrdinary(runtime, handle));
    signal->Set(static_cast<Value>(signal->value + amount));
    runtime.engine.Notify();
    return absl::OkStatus();
  });
}

Value Load(const char* function, hsa_signal_t handle) {
  Value seen = 0;
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock& lock) {
    ASSIGN_OR_RETURN(seen, runtime.engine.Load(lock, handle.handle));
    return absl::OkStatus();
  });
  return seen;
}

Value Wait(const char* function, hsa_signal_t handle,
           hsa_signal_condition_t condition, Value value, uint64_t timeout) {
  Value seen = 0;
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock& lock) {
    ASSIGN_OR_RETURN(seen, runtime.engine.Wait(lock, handle.handle, condition,
                                               value, timeout));
    return absl::OkStatus();
  });
  return seen;
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim::hsa;

hsa_status_t hsa_signal_create(Value initial_value, uint32_t num_consumers,
                               const hsa_agent_t* consumers,
                               hsa_signal_t* signal) {
  return Enter(__func__, [&](Runtime& runtime) {
    return Create(runtime, initial_value, num_consumers, consumers, signal);
  });
}

hsa_status_t hsa_amd_signal_create(Value initial_value, uint32_t num_consumers,
                                   const hsa_agent_t* consumers, uint64_t,
                                   hsa_signal_t* signal) {
  return Enter(__func__, [&](Runtime& runtime) {
    return Create(runtime, initial_value, num_consumers, consumers, signal);
  });
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(signal.handle != 0, "the handle is 0"));
    RETURN_IF_ERROR(FindOrdinary(runtime, signal).status());
    return runtime.signals.Remove(signal.handle);
  });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal,
                                          hsa_signal_condition_t cond,
                                          Value value,
                                          hsa_amd_signal_handler handler,
                                          void* arg) {
  return Enter(__func__, [&](Runtime& runtime, Engine::Lock& lock) {
    RETURN_IF_ERROR(Require(handler != nullptr, "the handler is null"));
    ASSIGN_OR_RETURN(const auto found, FindOrdinary(runtime, signal));
    runtime.engine.AddHandler(lock, {found, cond, value, handler, arg},
                              signal.handle);
    return absl::OkStatus();
  });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(
    hsa_agent_t agent, hsa_signal_t signal,
    hsa_amd_profiling_dispatch_time_t* time) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(runtime.system.FindGpu(agent).status());
    ASSIGN_OR_RETURN(const auto found, FindOrdinary(runtime, signal));
    RETURN_IF_ERROR(Require(found->dispatch_time.has_value(),
                            "the signal has completed no profiled dispatch"));
    return Give(time, *found->dispatch_time);
  });
}

#define DEFINE_READS(order)                                                \
  Value hsa_signal_load_##order(hsa_signal_t signal) {                     \
    return Load(__func__, signal);                                         \
  }                                                                        \
  Value hsa_signal_wait_##order(                                           \
      hsa_signal_t signal, hsa_signal_condition_t condition,               \
      Value compare_value, uint64_t timeout_hint, hsa_wait_state_t) {      \
    return Wait(__func__, signal, condition, compare_value, timeout_hint); \
  }
DEFINE_READS(relaxed)
DEFINE_READS(scacquire)

#define DEFINE_STORES(order)                                               \
  void hsa_signal_store_##order(hsa_signal_t signal, Value value) {        \
    Store(__func__, signal, value);                                        \
  }                                                                        \
  void hsa_signal_silent_store_##order(hsa_signal_t signal, Value value) { \
    Store(__func__, signal, value);                                        \
  }
DEFINE_STORES(relaxed)
DEFINE_STORES(screlease)

#define DEFINE_ARITHMETIC(order)                                       \
  void hsa_signal_add_##order(hsa_signal_t signal, Value value) {      \
    Add(__func__, signal, value);                                      \
  }                                                                    \
  void hsa_signal_subtract_##order(hsa_signal_t signal, Value value) { \
    Add(__func__, signal, -static_cast<uint64_t>(value));              \
  }
DEFINE_ARITHMETIC(relaxed)
DEFINE_ARITHMETIC(scacquire)
DEFINE_ARITHMETIC(screlease)
DEFINE_ARITHMETIC(scacq_screl)
