#ifndef OMPRR_SIM_HSA_ENGINE_H_
#define OMPRR_SIM_HSA_ENGINE_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/hsa/pools.h"
#include "sim/hsa/queue.h"
#include "sim/hsa/signal.h"

namespace omprr::sim::hsa {

// Asynchronous work: packets, copies and callbacks. It has no thread. Work is
// done by whoever waits for it, and only the work that the wait depends on, so
// a missing dependency gives a wrong result every time.
//
// Callers hold the runtime's lock. The functions that take it release it for a
// while: around callbacks, between steps and when there is nothing to do.
class Engine {
 public:
  using Lock = std::unique_lock<std::mutex>;

  struct Copy {
    int agent = 0;
    uint64_t to = 0;
    uint64_t from = 0;
    uint64_t size = 0;
    std::vector<uint64_t> dependencies;
    uint64_t completion = 0;
  };

  struct Handler {
    std::shared_ptr<Signal> signal;
    hsa_signal_condition_t condition = HSA_SIGNAL_CONDITION_EQ;
    hsa_signal_value_t value = 0;
    hsa_amd_signal_handler function = nullptr;
    void* argument = nullptr;
  };

  Engine(const Queue::Environment& environment, Pools& pools)
      : environment_(environment), pools_(pools) {}

  absl::StatusOr<Queue*> CreateQueue(Queue::Options options);
  absl::StatusOr<Queue*> FindQueue(const hsa_queue_t* queue) const;
  absl::Status DestroyQueue(const hsa_queue_t* queue);

  absl::Status AddCopy(Copy copy);

  // A handler waits for its signal, so the copies that lead to it are made now.
  // libomptarget 19 relies on that: its handler reads small firstprivate
  // arguments from a stack frame that is gone by the time it waits.
  void AddHandler(Lock& lock, const Handler& handler, uint64_t signal);
  void AddEventHandler(hsa_amd_system_event_callback_t callback, void* data);

  // Call after changing a signal.
  void Notify() { changed_.notify_all(); }

  // Returns when the condition holds or `timeout` ticks have passed.
  absl::StatusOr<hsa_signal_value_t> Wait(Lock& lock, uint64_t signal,
                                          hsa_signal_condition_t condition,
                                          hsa_signal_value_t value,
                                          uint64_t timeout);

  // A first look does no work. Looking again is polling, which does.
  absl::StatusOr<hsa_signal_value_t> Load(Lock& lock, uint64_t signal);
  absl::StatusOr<uint64_t> LoadReadIndex(Lock& lock, const hsa_queue_t* queue);

  // Of the launch that ended last.
  const std::string& fault_place() const { return fault_place_; }
  const std::string& approximate_instructions() const { return approximate_; }

 private:
  using Copies = std::multimap<uint64_t, Copy>;  // By completion signal.

  // Each returns whether it did anything.
  bool Step(Lock& lock, uint64_t signal);
  bool AdvanceProducerOf(uint64_t signal, bool may_run_kernels);
  bool AdvanceEverything();
  bool RunCallbacks(Lock& lock);

  // The first dependency that is not done, or 0.
  uint64_t Awaited(const Copy& copy) const;
  void RunCopy(Copies::iterator copy);
  Queue::Step AdvanceQueue(Queue& queue);
  void RaiseMemoryFault(const hsa_amd_gpu_memory_fault_info_t& fault);

  Queue::Environment environment_;
  Pools& pools_;
  std::vector<std::unique_ptr<Queue>> queues_;
  uint64_t next_queue_id_ = 0;
  Copies copies_;
  std::list<Handler> handlers_;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void*>>
      event_handlers_;
  std::deque<std::function<void()>> error_callbacks_;
  bool in_callback_ = false;
  uint64_t steps_since_a_kernel_ended_ = 0;
  std::string approximate_;
  std::string fault_place_;
  std::condition_variable changed_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ENGINE_H_
