#include "sim/core/fault_injector.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace omprr::sim {

absl::StatusOr<FaultInjector> FaultInjector::Parse(std::string_view rules) {
  FaultInjector injector;
  for (std::string_view text : absl::StrSplit(rules, ',', absl::SkipEmpty())) {
    Rule rule;
    bool valid = true;
    std::string_view rest = text;
    if (const size_t equals = rest.find('='); equals != rest.npos) {
      int code = 0;
      valid &= absl::SimpleAtoi(rest.substr(equals + 1), &code) && code != 0;
      rule.code = code;
      rest = rest.substr(0, equals);
    }
    if (const size_t colon = rest.find(':'); colon != rest.npos) {
      std::string_view count = rest.substr(colon + 1);
      rule.repeats = absl::ConsumeSuffix(&count, "+");
      valid &= absl::SimpleAtoi(count, &rule.first_call) && rule.first_call > 0;
      rest = rest.substr(0, colon);
    }
    if (!valid || rest.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("OMPRR_SIM_FAIL: '", text,
                       "' is not of the form FUNCTION[:N[+]][=CODE]"));
    }
    rule.function = rest;
    injector.rules_.push_back(std::move(rule));
  }
  return injector;
}

std::optional<int> FaultInjector::OnCall(std::string_view function,
                                         int default_code) {
  std::optional<int> code;
  for (Rule& rule : rules_) {
    if (rule.function != function) continue;
    ++rule.calls_seen;
    if (rule.calls_seen == rule.first_call ||
        (rule.repeats && rule.calls_seen > rule.first_call)) {
      code = rule.code.value_or(default_code);
    }
  }
  return code;
}

}  // namespace omprr::sim
