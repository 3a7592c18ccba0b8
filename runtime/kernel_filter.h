#ifndef OMPRR_RUNTIME_KERNEL_FILTER_H_
#define OMPRR_RUNTIME_KERNEL_FILTER_H_

#include <regex.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"

namespace omprr {

// --kernel: a POSIX extended regular expression, searched for in a kernel's id
// and readable name. It may also spell out the start of the kernel's symbol, or
// of its FILE:LINE up to the colon. By default it matches every kernel.
class KernelFilter {
 public:
  static absl::StatusOr<KernelFilter> Parse(const std::string& pattern);

  bool Matches(const pb::Kernel& kernel) const;

 private:
  std::shared_ptr<regex_t> regex_;
};

// "--kernel '^saxpy_l14$' --launches 400"
std::string FlagsToCapture(const pb::Kernel& kernel, uint64_t ordinal);

// "saxpy.c:14", or "line 14" without line information.
std::string SourceLocation(const pb::Kernel& kernel);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_KERNEL_FILTER_H_
