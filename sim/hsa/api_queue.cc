// The calls for queues. One lock orders everything, so the memory orders in
// their names make no difference.

#include <algorithm>
#include <bit>

#include "base/status_macros.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

// Returns the old index.
uint64_t UpdateWriteIndex(const char* function, const hsa_queue_t* queue,
                          absl::FunctionRef<uint64_t(uint64_t)> update) {
  uint64_t old = 0;
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock&) {
    ASSIGN_OR_RETURN(const Queue* found, runtime.engine.FindQueue(queue));
    old = found->shared().write_dispatch_id;
    found->shared().write_dispatch_id = update(old);
    return absl::OkStatus();
  });
  return old;
}

uint64_t LoadReadIndex(const char* function, const hsa_queue_t* queue) {
  uint64_t index = 0;
  EnterOrDie(function, [&](Runtime& runtime, Engine::Lock& lock) {
    ASSIGN_OR_RETURN(index, runtime.engine.LoadReadIndex(lock, queue));
    return absl::OkStatus();
  });
  return index;
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size,
                              hsa_queue_type32_t type,
                              Queue::ErrorCallback callback, void* data,
                              uint32_t, uint32_t, hsa_queue_t** queue) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int index, runtime.system.FindAgent(agent));
    RETURN_IF_ERROR(
        Require(queue != nullptr && type <= HSA_QUEUE_TYPE_COOPERATIVE,
                "it takes a queue type and a result pointer"));
    RETURN_IF_ERROR(
        Require(std::has_single_bit(size) && size <= kMaxQueueSize,
                "the size must be a power of two within the limit"));
    if (index == kCpuAgent || type == HSA_QUEUE_TYPE_COOPERATIVE) {
      return Error(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION,
                   "the agent has no queues of that type");
    }
    ASSIGN_OR_RETURN(
        const Queue* created,
        runtime.engine.CreateQueue({.agent = index,
                                    .size = std::max(size, kMinQueueSize),
                                    .type = type,
                                    .callback = callback,
                                    .callback_data = data}));
    *queue = &created->shared().hsa_queue;
    return absl::OkStatus();
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(queue != nullptr, "the queue is null"));
    return runtime.engine.DestroyQueue(queue);
  });
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t* queue) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(Queue* const found, runtime.engine.FindQueue(queue));
    found->Stop();
    return absl::OkStatus();
  });
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue,
                                                    int enable) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(Queue* const found, runtime.engine.FindQueue(queue));
    found->set_profiling(enable != 0);
    return absl::OkStatus();
  });
}

#define DEFINE_LOADS(order)                                               \
  uint64_t hsa_queue_load_read_index_##order(const hsa_queue_t* queue) {  \
    return LoadReadIndex(__func__, queue);                                \
  }                                                                       \
  uint64_t hsa_queue_load_write_index_##order(const hsa_queue_t* queue) { \
    return UpdateWriteIndex(__func__, queue,                              \
                            [](uint64_t old) { return old; });            \
  }
DEFINE_LOADS(relaxed)
DEFINE_LOADS(scacquire)

#define DEFINE_STORE(order)                                             \
  void hsa_queue_store_write_index_##order(const hsa_queue_t* queue,    \
                                           uint64_t value) {            \
    UpdateWriteIndex(__func__, queue, [&](uint64_t) { return value; }); \
  }
DEFINE_STORE(relaxed)
DEFINE_STORE(screlease)

#define DEFINE_UPDATES(order)                                           \
  uint64_t hsa_queue_add_write_index_##order(const hsa_queue_t* queue,  \
                                             uint64_t value) {          \
    return UpdateWriteIndex(__func__, queue,                            \
                            [&](uint64_t old) { return old + value; }); \
  }                                                                     \
  uint64_t hsa_queue_cas_write_index_##order(                           \
      const hsa_queue_t* queue, uint64_t expected, uint64_t value) {    \
    return UpdateWriteIndex(__func__, queue, [&](uint64_t old) {        \
      return old == expected ? value : old;                             \
    });                                                                 \
  }
DEFINE_UPDATES(relaxed)
DEFINE_UPDATES(scacquire)
DEFINE_UPDATES(screlease)
DEFINE_UPDATES(scacq_screl)
