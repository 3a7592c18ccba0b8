#ifndef OMPRR_RECORDER_NO_CANCELLATION_H_
#define OMPRR_RECORDER_NO_CANCELLATION_H_

#include <pthread.h>

namespace omprr {

// Holds back pthread_cancel while it lives. The recorder waits and writes, and
// those are cancellation points that the program does not have. Needs only
// libc.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  NoCancellation(const NoCancellation&) = delete;
  // An asynchronous cancellation unwinds from here.
  ~NoCancellation() noexcept(false) { pthread_setcancelstate(state_, nullptr); }

  // Runs the program's own code, which can be cancelled if it could before.
  template <typename Function>
  int ExceptIn(Function function) const {
    pthread_setcancelstate(state_, nullptr);
    const int result = function();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_);
    return result;
  }

 private:
  mutable int state_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_NO_CANCELLATION_H_
