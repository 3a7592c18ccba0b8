#ifndef OMPRR_BASE_STATUS_MACROS_H_
#define OMPRR_BASE_STATUS_MACROS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                           \
  do {                                                        \
    if (absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                         \
    }                                                         \
  } while (false)

#define OMPRR_JOIN_TOKENS(a, b) a##b
#define OMPRR_UNIQUE_NAME(line) OMPRR_JOIN_TOKENS(status_or_, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, ...)                       \
  auto OMPRR_UNIQUE_NAME(__LINE__) = (__VA_ARGS__);         \
  if (!OMPRR_UNIQUE_NAME(__LINE__).ok()) {                  \
    return std::move(OMPRR_UNIQUE_NAME(__LINE__)).status(); \
  }                                                         \
  target = *std::move(OMPRR_UNIQUE_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace omprr {

// Returns `status` with "context: " before its message.
inline absl::Status WithContext(std::string_view context,
                                const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> WithContext(std::string_view context,
                              absl::StatusOr<T> value) {
  if (value.ok()) return value;
  return WithContext(context, value.status());
}

}  // namespace omprr

#endif  // OMPRR_BASE_STATUS_MACROS_H_
