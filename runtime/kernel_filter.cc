#include "runtime/kernel_filter.h"

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

// The longest match at the start of `text` whose length is not ruled out.
std::optional<size_t> LongestPrefixExcept(
    const PosixRegex& regex, std::string_view text,
    absl::FunctionRef<bool(size_t)> is_ruled_out) {
  std::optional<size_t> length = regex.LongestPrefix(text, text.size());
  while (length.has_value() && *length > 0 && is_ruled_out(*length))
    length = regex.LongestPrefix(text, *length - 1);
  return length;
}

// Only from its start, or "add" would match a symbol's hex digits. The symbol
// that ends in "_l9" does not name the one that ends in "_l90" or "_l9_1".
bool NamesSymbol(const PosixRegex& regex, std::string_view symbol) {
  return LongestPrefixExcept(
             regex, symbol,
             [&](size_t length) {
               return length < symbol.size() &&
                      KernelName::Parse(symbol.substr(0, length)).has_value();
             })
      .has_value();
}

// At least up to the colon, or "saxpy" would match every kernel in saxpy.c. A
// match that stops inside the number is for another line.
bool NamesLocation(const PosixRegex& regex, std::string_view location) {
  const size_t number = location.rfind(':') + 1;
  return LongestPrefixExcept(regex, location, [&](size_t length) {
           return length > number && length < location.size();
         }).value_or(0) > location.find(':');
}

}  // namespace

absl::StatusOr<KernelFilter> KernelFilter::Parse(const std::string& pattern) {
  KernelFilter filter;
  if (pattern.empty()) return filter;
  const absl::StatusOr<PosixRegex> regex = PosixRegex::Compile(pattern);
  RETURN_IF_ERROR(WithContext(absl::StrCat("kernel pattern '", pattern, "'"),
                              regex.status()));
  filter.pattern_ = pattern;
  filter.regex_ = *regex;
  return filter;
}

bool KernelFilter::Matches(const pb::Kernel& kernel) const {
  if (!regex_.has_value()) return true;
  const KernelName name = KernelName::Of(kernel.symbol());
  if (regex_->IsFoundIn(name.Id()) || regex_->IsFoundIn(name.Readable()))
    return true;
  // A symbol or a location is pasted as it is, with any $ or + that it holds.
  if (pattern_ == kernel.symbol() || NamesSymbol(*regex_, kernel.symbol()))
    return true;
  const std::string location = SourceLocation(kernel);
  return kernel.has_file() &&
         (pattern_ == location || NamesLocation(*regex_, location));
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
