#ifndef OMPRR_RUNTIME_HOST_THREAD_STATE_H_
#define OMPRR_RUNTIME_HOST_THREAD_STATE_H_

// A CPU kernel runs on the thread that launches it, and inherits that thread's
// team, control variables and floating-point modes. `library` is a dlopen
// handle through which libomp's functions can be found.

#include <functional>

#include "formats/capture/capture.pb.h"

namespace omprr {

pb::ThreadState ReadThreadState(void* library);

// While it lives, the workers of the calling thread's teams sleep as soon as
// they have to wait. Otherwise they spin for a while after their last region.
class SleepingWorkers {
 public:
  explicit SleepingWorkers(void* library);
  SleepingWorkers(const SleepingWorkers&) = delete;
  ~SleepingWorkers();

 private:
  void* library_;
  int block_time_;
};

// Calls `body` once, on a thread in this state.
void RunInThreadState(void* library, const pb::ThreadState& state,
                      const std::function<void()>& body);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_HOST_THREAD_STATE_H_
