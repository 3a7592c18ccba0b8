#ifndef OMPRR_RECORDER_INTERCEPT_GATE_H_
#define OMPRR_RECORDER_INTERCEPT_GATE_H_

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace omprr {

// Keeps other device work away from a captured launch, so that nothing but its
// kernel changes memory between the two snapshots.
//
// A program whose kernels wait for each other would deadlock under a plain
// lock. So a thread waits for a kernel for at most `patience`, and then goes
// ahead, and the launch loses its capture. Waiting is no cancellation point.
class Gate {
 public:
  explicit Gate(std::chrono::milliseconds patience) : patience_(patience) {}

  // For work that may overlap with other such work.
  void Enter();
  void Leave();

  // False if other work did not end in time.
  bool EnterAlone();
  // While the kernel runs, a thread that has waited long enough gets in.
  void KernelStarted();
  // False if one did.
  bool KernelFinished();
  void LeaveAlone();

 private:
  const std::chrono::milliseconds patience_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int inside_ = 0;
  int waiting_to_be_alone_ = 0;
  bool taken_ = false;
  bool kernel_running_ = false;
  bool overlapped_ = false;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_GATE_H_
