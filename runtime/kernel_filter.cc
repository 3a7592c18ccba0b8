#include "runtime/kernel_filter.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/image/kernel_name.h"
#include "runtime/pattern_limits.h"

namespace omprr {

absl::StatusOr<KernelFilter> KernelFilter::Parse(const std::string& pattern) {
  KernelFilter filter;
  if (pattern.empty()) return filter;
  const auto refused = [&](std::string_view cause, std::string_view advice) {
    return absl::InvalidArgumentError(absl::StrCat(
        "kernel pattern '", pattern, "': ", cause, "; write it ", advice));
  };
  if (const absl::Status fits = CheckPatternLimits(pattern); !fits.ok()) {
    return refused(fits.message(), "more simply");
  }
  auto regex = std::make_unique<regex_t>();
  if (const int error = regcomp(regex.get(), pattern.c_str(), REG_EXTENDED)) {
    char cause[128];
    regerror(error, regex.get(), cause, sizeof(cause));
    return refused(cause, "as for grep -E");
  }
  filter.regex_.reset(regex.release(), [](regex_t* compiled) {
    regfree(compiled);
    delete compiled;
  });
  return filter;
}

bool KernelFilter::Matches(const pb::Kernel& kernel) const {
  if (regex_ == nullptr) return true;
  regmatch_t match = {};
  const auto found_in = [&](const std::string& text) {
    return regexec(regex_.get(), text.c_str(), 1, &match, 0) == 0;
  };
  const auto starts = [&](const std::string& text) {
    return found_in(text) && match.rm_so == 0;
  };
  const KernelName name = KernelName::Of(kernel.symbol());
  if (found_in(name.Id()) || found_in(name.Readable())) return true;
  // "add" must not match the hex digits of a symbol, nor "saxpy" every kernel
  // in saxpy.c.
  const std::string location = SourceLocation(kernel);
  return starts(kernel.symbol()) ||
         (kernel.has_file() && starts(location) &&
          location.find(':') < static_cast<size_t>(match.rm_eo));
}

std::string FlagsToCapture(const pb::Kernel& kernel, uint64_t ordinal) {
  const std::string id =
      absl::StrReplaceAll(KernelName::Of(kernel.symbol()).Id(), {{"$", "\\$"}});
  return absl::StrCat("--kernel ", ShellQuoted(absl::StrCat("^", id, "$")),
                      " --launches ", ordinal);
}

std::string SourceLocation(const pb::Kernel& kernel) {
  const uint32_t line = KernelName::Of(kernel.symbol()).line;
  return kernel.has_file() ? absl::StrCat(Basename(kernel.file()), ":", line)
                           : absl::StrCat("line ", line);
}

}  // namespace omprr
