#ifndef OMPRR_RUNTIME_REGEX_TRANSLATION_H_
#define OMPRR_RUNTIME_REGEX_TRANSLATION_H_

// From the syntax of `grep -E`, as glibc reads it in the C locale, to RE2's.
//
// RE2 has no \< or \>, so the text is translated too: each byte that is not
// part of a word gets a newline on both sides. A word then starts where a line
// does, and ends where a line does, and RE2 can test for both.

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace omprr {

// The result is for RE2's Latin-1 mode, and for text from TranslateText. A
// match must not start inside a byte's translation.
absl::StatusOr<std::string> TranslatePattern(std::string_view pattern);

std::string TranslateText(std::string_view text);

// How many bytes TranslateText makes of this one.
size_t TranslatedSize(char byte);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_REGEX_TRANSLATION_H_
