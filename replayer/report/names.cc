#include "replayer/report/names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/image/kernel_name.h"
#include "runtime/kernel_filter.h"

namespace omprr {

std::string KindName(pb::Difference::Kind kind) {
  return absl::AsciiStrToLower(pb::Difference::Kind_Name(kind));
}

std::string CauseKindName(pb::Cause::Kind kind) {
  return absl::AsciiStrToLower(pb::Cause::Kind_Name(kind));
}

std::string KernelTitle(const pb::Kernel& kernel) {
  return KernelName::Of(kernel.symbol()).Readable();
}

std::string NameLaunch(uint64_t index, const pb::Kernel& kernel) {
  return absl::StrCat("launch ", index, " (", KernelTitle(kernel), ", ",
                      SourceLocation(kernel), ")");
}

}  // namespace omprr
