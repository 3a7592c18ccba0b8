#ifndef OMPRR_BASE_PROGRESS_H_
#define OMPRR_BASE_PROGRESS_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace omprr {

// One line on the standard error, such as "omprr: checking: 42%". It appears
// once the work has taken half a second, and goes when the work is done.
class Progress {
 public:
  // Nothing is drawn before this call, or anywhere but on a terminal.
  static void Enable();

  Progress(std::string_view what, uint64_t total);
  Progress(const Progress&) = delete;
  ~Progress() { Hide(); }

  void Advance(uint64_t amount = 1);

  // Clears the line, so that something else can be printed.
  void Hide();

 private:
  std::string what_;
  uint64_t total_;
  uint64_t done_ = 0;
  std::chrono::steady_clock::time_point next_drawing_;
  bool is_shown_ = false;
};

}  // namespace omprr

#endif  // OMPRR_BASE_PROGRESS_H_
