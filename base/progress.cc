#include "base/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace omprr {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kDelay(500);
constexpr std::chrono::milliseconds kInterval(100);

bool enabled = false;

}  // namespace

void Progress::Enable() {
  const char* terminal = std::getenv("TERM");
  enabled = isatty(STDERR_FILENO) != 0 &&
            (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Progress::Progress(std::string_view what, uint64_t total)
    : what_(what),
      total_(std::max<uint64_t>(total, 1)),
      next_drawing_(Clock::now() + kDelay) {}

void Progress::Advance(uint64_t amount) {
  done_ = std::min(done_ + amount, total_);
  if (!enabled || Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + kInterval;
  is_shown_ = true;
  std::fprintf(stderr, "\romprr: %s: %d%%\x1b[K", what_.c_str(),
               static_cast<int>(100.0 * done_ / total_));
}

void Progress::Hide() {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
  is_shown_ = false;
}

}  // namespace omprr
