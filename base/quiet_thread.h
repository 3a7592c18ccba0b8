#ifndef OMPRR_BASE_QUIET_THREAD_H_
#define OMPRR_BASE_QUIET_THREAD_H_

#include <pthread.h>

#include <csignal>
#include <functional>
#include <utility>

namespace omprr {

// A thread for use inside someone else's program: it takes none of their
// signals, and may fail to start without an exception. Joined on destruction.
class QuietThread {
 public:
  explicit QuietThread(std::function<void()> work) : work_(std::move(work)) {
    sigset_t all;
    sigset_t original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    started_ = pthread_create(&thread_, nullptr, Run, this) == 0;
    pthread_sigmask(SIG_SETMASK, &original, nullptr);
  }
  QuietThread(const QuietThread&) = delete;
  ~QuietThread() {
    if (started_) pthread_join(thread_, nullptr);
  }

  bool started() const { return started_; }

 private:
  static void* Run(void* self) {
    static_cast<QuietThread*>(self)->work_();
    return nullptr;
  }

  std::function<void()> work_;
  pthread_t thread_ = {};
  bool started_;
};

}  // namespace omprr

#endif  // OMPRR_BASE_QUIET_THREAD_H_
