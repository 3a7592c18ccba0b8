#ifndef OMPRR_RUNTIME_KERNEL_FILTER_H_
#define OMPRR_RUNTIME_KERNEL_FILTER_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "runtime/posix_regex.h"

namespace omprr {

// --kernel: a POSIX extended regular expression, searched for in a kernel's id
// and readable name. It may also match FILE: or FILE:LINE, or the start of the
// kernel's symbol, unless that start is another kernel's whole symbol. By
// default it matches every kernel.
class KernelFilter {
 public:
  static absl::StatusOr<KernelFilter> Parse(const std::string& pattern);

  bool Matches(const pb::Kernel& kernel) const;

 private:
  std::string pattern_;
  std::optional<PosixRegex> regex_;
};

// "--kernel '^saxpy_l14$' --launches 400"
std::string FlagsToCapture(const pb::Kernel& kernel, uint64_t ordinal);

// "saxpy.c:14", or "line 14" without line information.
std::string SourceLocation(const pb::Kernel& kernel);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_KERNEL_FILTER_H_
