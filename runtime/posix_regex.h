#ifndef OMPRR_RUNTIME_POSIX_REGEX_H_
#define OMPRR_RUNTIME_POSIX_REGEX_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace omprr {

// A POSIX extended regular expression with GNU's escapes, but without
// back-references. It matches bytes, in time linear in the text. Copies are
// cheap, and any thread may use one.
class PosixRegex {
 public:
  static absl::StatusOr<PosixRegex> Compile(std::string_view pattern);

  bool IsFoundIn(std::string_view text) const;

  // The length of the longest match at the start of `text` that has at most
  // `limit` bytes. Anchors such as $ still see the whole text.
  std::optional<size_t> LongestPrefix(std::string_view text,
                                      size_t limit) const;

 private:
  PosixRegex() = default;

  std::shared_ptr<const re2::RE2> at_start_;
  std::shared_ptr<const re2::RE2> anywhere_;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_POSIX_REGEX_H_
