#ifndef OMPRR_BASE_STATUS_MATCHERS_H_
#define OMPRR_BASE_STATUS_MATCHERS_H_

#include <string>

#include "base/status_macros.h"
#include "gmock/gmock.h"

namespace omprr {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& value) {
  return value.status();
}

MATCHER_P(FailsWith, text, absl::StrCat("fails with \"", text, "\"")) {
  *result_listener << StatusOf(arg);
  return !StatusOf(arg).ok() &&
         StatusOf(arg).message().find(text) != std::string::npos;
}

}  // namespace omprr

#define ASSERT_OK(expression) \
  ASSERT_EQ(::omprr::StatusOf(expression), absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSERT_OK_AND_ASSIGN(target, ...)           \
  auto OMPRR_UNIQUE_NAME(__LINE__) = (__VA_ARGS__); \
  ASSERT_OK(OMPRR_UNIQUE_NAME(__LINE__));           \
  target = *std::move(OMPRR_UNIQUE_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // OMPRR_BASE_STATUS_MATCHERS_H_
