#ifndef OMPRR_RUNTIME_CUDA_CONTEXT_H_
#define OMPRR_RUNTIME_CUDA_CONTEXT_H_

#include "absl/status/status.h"
#include "runtime/cleanup_stack.h"
#include "runtime/cuda/driver.h"

namespace omprr::cuda {

// Another device may have been used since, so each operation starts with Use.
struct Context {
  absl::Status Use() const {
    return CUDA_CALL(driver, cuCtxSetCurrent, handle);
  }

  // Adds a step that runs in this context.
  template <typename Step>
  void OnCleanup(CleanupStack& cleanup, Step step) const {
    cleanup.Add([this, step] {
      if (Use().ok()) step(driver);
    });
  }

  // A recorded program may have streams that never end.
  absl::Status Wait() const {
    return is_guest
               ? CUDA_CALL(driver, cuStreamSynchronize, nullptr)
               : driver.Check(driver.cuCtxSynchronize(), "cuCtxSynchronize");
  }

  const Driver& driver;
  bool is_guest;
  CUcontext handle = nullptr;
};

}  // namespace omprr::cuda

#endif  // OMPRR_RUNTIME_CUDA_CONTEXT_H_
