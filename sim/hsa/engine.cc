#include "sim/hsa/engine.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/status_macros.h"

namespace omprr::sim::hsa {
namespace {

// A kernel that runs this long may be waiting for other work.
constexpr uint64_t kStepsBeforeSharing = 256;

// As ROCr does when nobody takes an error.
[[noreturn]] void AbortUnhandled() {
  Report("no handler took the error, so the process aborts");
  std::abort();
}

}  // namespace

absl::StatusOr<Queue*> Engine::CreateQueue(Queue::Options options) {
  const auto existing = std::ranges::count(
      queues_, options.agent,
      [](const auto& queue) { return queue->options().agent; });
  if (existing == kMaxQueues) {
    return absl::ResourceExhaustedError("the agent has too many queues");
  }
  options.id = next_queue_id_++;
  ASSIGN_OR_RETURN(auto queue, Queue::Create(environment_, options));
  return queues_.emplace_back(std::move(queue)).get();
}

absl::StatusOr<Queue*> Engine::FindQueue(const hsa_queue_t* queue) const {
  for (const auto& candidate : queues_) {
    if (&candidate->shared().hsa_queue == queue) return candidate.get();
  }
  return Error(HSA_STATUS_ERROR_INVALID_QUEUE,
               absl::StrFormat("%p is not a queue", queue));
}

absl::Status Engine::DestroyQueue(const hsa_queue_t* queue) {
  ASSIGN_OR_RETURN(const Queue* found, FindQueue(queue));
  std::erase_if(queues_,
                [&](const auto& owner) { return owner.get() == found; });
  return absl::OkStatus();
}

absl::Status Engine::AddCopy(Copy copy) {
  RETURN_IF_ERROR(Require(copy.completion != 0, "a copy needs a signal"));
  RETURN_IF_ERROR(environment_.signals.Find(copy.completion).status());
  for (const uint64_t signal : copy.dependencies) {
    RETURN_IF_ERROR(environment_.signals.Find(signal).status());
  }
  RETURN_IF_ERROR(pools_.CheckCopy(copy.agent, copy.to, copy.from, copy.size));
  const uint64_t completion = copy.completion;
  copies_.emplace(completion, std::move(copy));
  Notify();
  return absl::OkStatus();
}

void Engine::AddHandler(Lock& lock, const Handler& handler, uint64_t signal) {
  handlers_.push_back(handler);
  while (!handler.signal->Satisfies(handler.condition, handler.value) &&
         AdvanceProducerOf(signal, false)) {
  }
  RunCallbacks(lock);
  Notify();
}

void Engine::AddEventHandler(hsa_amd_system_event_callback_t callback,
                             void* data) {
  event_handlers_.emplace_back(callback, data);
}

absl::StatusOr<hsa_signal_value_t> Engine::Wait(
    Lock& lock, uint64_t signal, hsa_signal_condition_t condition,
    hsa_signal_value_t value, uint64_t timeout) {
  ASSIGN_OR_RETURN(const auto found, environment_.signals.Find(signal));
  const uint64_t start = Timestamp();
  while (!found->Satisfies(condition, value)) {
    const bool progressed = Step(lock, signal);
    const uint64_t elapsed = Timestamp() - start;
    if (elapsed >= timeout || found->Satisfies(condition, value)) break;
    if (progressed) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    } else {
      // A packet's header is written without a call, so look again soon.
      using Ticks =
          std::chrono::duration<uint64_t, std::ratio<1, kTicksPerSecond>>;
      changed_.wait_for(
          lock, Ticks(std::min(timeout - elapsed, kTicksPerSecond / 100)));
    }
  }
  return found->value;
}

absl::StatusOr<hsa_signal_value_t> Engine::Load(Lock& lock, uint64_t signal) {
  ASSIGN_OR_RETURN(const auto found, environment_.signals.Find(signal));
  if (++found->loads > 1 && found->value != 0) Step(lock, signal);
  return found->value;
}

absl::StatusOr<uint64_t> Engine::LoadReadIndex(Lock& lock,
                                               const hsa_queue_t* queue) {
  ASSIGN_OR_RETURN(Queue* const found, FindQueue(queue));
  const bool polled = found->IsPolled();
  if (polled && !AdvanceQueue(*found).progressed) AdvanceEverything();
  const uint64_t index = found->shared().read_dispatch_id;
  if (polled) RunCallbacks(lock);
  return index;
}

bool Engine::Step(Lock& lock, uint64_t signal) {
  if (RunCallbacks(lock)) return true;
  const bool shares = steps_since_a_kernel_ended_ > kStepsBeforeSharing &&
                      std::ranges::any_of(queues_, &Queue::is_running_a_kernel);
  const bool progressed =
      (!shares && AdvanceProducerOf(signal, true)) || AdvanceEverything();
  if (progressed) Notify();
  return RunCallbacks(lock) || progressed;
}

bool Engine::AdvanceProducerOf(uint64_t signal, bool may_run_kernels) {
  // Follows the chain of dependencies, which may be a cycle.
  for (size_t left = copies_.size() + queues_.size(); left > 0 && signal != 0;
       --left) {
    if (const auto copy = copies_.lower_bound(signal);
        copy != copies_.end() && copy->first == signal) {
      signal = Awaited(copy->second);
      if (signal != 0) continue;
      RunCopy(copy);
      return true;
    }
    const auto queue = std::ranges::find_if(
        queues_,
        [&](const auto& candidate) { return candidate->WillComplete(signal); });
    if (queue == queues_.end()) return false;
    if (!may_run_kernels && (*queue)->IsAtKernel()) return false;
    const Queue::Step step = AdvanceQueue(**queue);
    if (step.progressed) return true;
    signal = step.awaited_signal;
  }
  return false;
}

bool Engine::AdvanceEverything() {
  bool progressed = false;
  for (auto next = copies_.begin(); next != copies_.end();) {
    const auto copy = next++;
    if (Awaited(copy->second) != 0) continue;
    RunCopy(copy);
    progressed = true;
  }
  for (const auto& queue : queues_)
    progressed |= AdvanceQueue(*queue).progressed;
  return progressed;
}

uint64_t Engine::Awaited(const Copy& copy) const {
  for (const uint64_t handle : copy.dependencies) {
    const auto signal = environment_.signals.Find(handle);
    if (!signal.ok() || (*signal)->value != 0) return handle;
  }
  return 0;
}

void Engine::RunCopy(Copies::iterator copy) {
  const Copy work = std::move(copies_.extract(copy).mapped());
  const absl::Status copied =
      pools_.Copy(work.agent, work.to, work.from, work.size);
  if (const auto signal = environment_.signals.Find(work.completion);
      signal.ok()) {
    (*signal)->Set(copied.ok() ? (*signal)->value - 1 : -1);
  }
  if (copied.ok()) return;
  Report(absl::StrCat("memory was released before its copy ran: ",
                      copied.message()));
  const bool readable =
      environment_.memory.Check(work.agent, work.from, work.size, Access::kRead)
          .ok();
  RaiseMemoryFault({System::HandleOf(work.agent),
                    readable ? work.to : work.from,
                    HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT});
}

Queue::Step Engine::AdvanceQueue(Queue& queue) {
  Queue::Step step = queue.Advance();
  if (queue.is_running_a_kernel()) ++steps_since_a_kernel_ended_;
  if (step.approximate) {
    approximate_ = *step.approximate;
    fault_place_ = step.fault_place;
    steps_since_a_kernel_ended_ = 0;
  }
  if (!step.failure) return step;
  Report(step.failure->message);
  if (step.failure->memory_fault) {
    RaiseMemoryFault(*step.failure->memory_fault);
  } else {
    error_callbacks_.emplace_back([options = queue.options(),
                                   source = &queue.shared().hsa_queue,
                                   code = step.failure->code] {
      if (options.callback == nullptr) AbortUnhandled();
      options.callback(code, source, options.callback_data);
    });
  }
  return step;
}

void Engine::RaiseMemoryFault(const hsa_amd_gpu_memory_fault_info_t& fault) {
  // The kernel driver evicts all of the process's queues on that GPU.
  for (const auto& queue : queues_) {
    if (System::HandleOf(queue->options().agent).handle == fault.agent.handle) {
      queue->Stop();
    }
  }
  error_callbacks_.emplace_back([handlers = event_handlers_, fault] {
    const hsa_amd_event_t event = {.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
                                   .memory_fault = fault};
    bool handled = false;
    for (const auto& [callback, data] : handlers) {
      handled |= callback(&event, data) == HSA_STATUS_SUCCESS;
    }
    if (!handled) AbortUnhandled();
  });
}

// One at a time, as on ROCr's event thread.
bool Engine::RunCallbacks(Lock& lock) {
  if (in_callback_) return false;
  const auto call_unlocked = [&](const auto& callback) {
    in_callback_ = true;
    lock.unlock();
    callback();
    lock.lock();
    in_callback_ = false;
    Notify();
  };
  bool ran = false;
  for (; !error_callbacks_.empty(); ran = true) {
    const std::function<void()> callback = std::move(error_callbacks_.front());
    error_callbacks_.pop_front();
    call_unlocked(callback);
  }
  for (auto handler = handlers_.begin(); handler != handlers_.end();) {
    bool keep = true;
    if (handler->signal->Satisfies(handler->condition, handler->value)) {
      call_unlocked([&, value = handler->signal->value] {
        keep = handler->function(value, handler->argument);
      });
      // One that stays must not starve the work that would change its signal.
      ran |= !keep;
    }
    handler = keep ? std::next(handler) : handlers_.erase(handler);
  }
  return ran;
}

}  // namespace omprr::sim::hsa
