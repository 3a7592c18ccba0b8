#ifndef OMPRR_REPLAYER_PLAN_KERNEL_MATCH_H_
#define OMPRR_REPLAYER_PLAN_KERNEL_MATCH_H_

// Finds a recorded kernel in another build, where its symbol is different.

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace omprr {

struct KernelCandidate {
  std::string symbol;
  std::string file;  // May be empty.
};

struct KernelMatch {
  std::string symbol;
  // What was assumed, if the match is not exact.
  std::string note;
};

// `recorded` holds all the kernels of the recorded module, `kernel` among them.
// A doubtful match is NotFound, and lists the candidates for --map-kernel.
absl::StatusOr<KernelMatch> MatchKernel(
    const KernelCandidate& kernel, std::span<const KernelCandidate> recorded,
    std::span<const KernelCandidate> rebuilt);

// Whether `name`, from --map-kernel, is the kernel's symbol, its id, its
// readable name or its FILE:LINE.
bool IsNameOf(std::string_view name, const KernelCandidate& kernel);

// The one kernel with that name.
absl::StatusOr<std::string> FindKernelByName(
    std::string_view name, std::span<const KernelCandidate> kernels);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_KERNEL_MATCH_H_
