#ifndef OMPRR_RUNTIME_CLEANUP_STACK_H_
#define OMPRR_RUNTIME_CLEANUP_STACK_H_

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "runtime/device.h"

namespace omprr {

// Owns a driver's handles, and releases them, last first, on destruction. An
// error half-way through a sequence of calls then undoes just the first half.
class CleanupStack {
 public:
  CleanupStack() = default;
  CleanupStack(const CleanupStack&) = delete;
  ~CleanupStack() {
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
  }

  void Add(std::function<void()> step) { steps_.push_back(std::move(step)); }

 private:
  std::vector<std::function<void()>> steps_;
};

struct DriverBuffer : Buffer {
  uint64_t address() const override { return start; }

  uint64_t start = 0;
  CleanupStack cleanup;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_CLEANUP_STACK_H_
