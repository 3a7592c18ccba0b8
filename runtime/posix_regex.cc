#include "runtime/posix_regex.h"

#include <re2/re2.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "runtime/regex_translation.h"

namespace omprr {
namespace {

absl::StatusOr<std::shared_ptr<const RE2>> CompileTranslated(
    const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_longest_match(true);
  options.set_log_errors(false);
  auto regex = std::make_shared<const RE2>(pattern, options);
  if (regex->ok()) return regex;
  // The translation has checked the syntax, so only the size can be wrong.
  return absl::InvalidArgumentError(
      "it is too large to compile; write it more simply");
}

}  // namespace

absl::StatusOr<PosixRegex> PosixRegex::Compile(std::string_view pattern) {
  ASSIGN_OR_RETURN(const std::string translated, TranslatePattern(pattern));
  // RE2's own search would also start inside a byte's translation.
  ASSIGN_OR_RETURN(const std::string any_bytes, TranslatePattern(".*"));
  PosixRegex regex;
  ASSIGN_OR_RETURN(regex.at_start_, CompileTranslated(translated));
  ASSIGN_OR_RETURN(regex.anywhere_,
                   CompileTranslated(absl::StrCat(any_bytes, translated)));
  return regex;
}

bool PosixRegex::IsFoundIn(std::string_view text) const {
  const std::string translated = TranslateText(text);
  return anywhere_->Match(translated, 0, translated.size(), RE2::ANCHOR_START,
                          nullptr, 0);
}

std::optional<size_t> PosixRegex::LongestPrefix(std::string_view text,
                                                size_t limit) const {
  const std::string translated = TranslateText(text);
  re2::StringPiece match;
  if (!at_start_->Match(translated, 0,
                        TranslateText(text.substr(0, limit)).size(),
                        RE2::ANCHOR_START, &match, 1)) {
    return std::nullopt;
  }
  size_t length = 0;
  for (size_t covered = 0; covered < match.size(); ++length)
    covered += TranslatedSize(text[length]);
  return length;
}

}  // namespace omprr
