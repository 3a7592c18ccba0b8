#ifndef OMPRR_REPLAYER_VERDICT_ALLOWANCE_H_
#define OMPRR_REPLAYER_VERDICT_ALLOWANCE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace omprr {

// A floating-point value passes if it is within any of the three limits.
struct Tolerance {
  std::optional<uint64_t> ulp;
  std::optional<double> absolute;
  std::optional<double> relative;
  bool nans_equal = false;
};

// What a policy says of one variable.
struct Allowance {
  Tolerance tolerance;
  // The policy's reason, if it expects the variable to differ.
  std::optional<std::string> expected_because;
  // It may also differ from one run to the next.
  bool may_vary = false;
  // The policy's reason for each kind of finding that it expects.
  std::map<std::string, std::string> expected_findings;
};

// By the variable's name. Null allows nothing.
using Allowances = std::function<Allowance(const std::string&)>;

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_ALLOWANCE_H_
