#ifndef OMPRR_SIM_CORE_FAULT_INJECTOR_H_
#define OMPRR_SIM_CORE_FAULT_INJECTOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr::sim {

// Decides which driver calls fail on purpose. Not thread-safe.
class FaultInjector {
 public:
  // `rules` is a comma-separated list of FUNCTION[:N[+]][=CODE]. ":N" fails the
  // Nth call, counting from 1, ":N+" that call and all later ones, and neither
  // fails every call.
  static absl::StatusOr<FaultInjector> Parse(std::string_view rules);

  // Counts a call. Returns the vendor's error code if it must fail: the rule's
  // own, or else `default_code`.
  std::optional<int> OnCall(std::string_view function, int default_code);

 private:
  struct Rule {
    std::string function;
    uint64_t first_call = 1;
    bool repeats = true;
    std::optional<int> code;
    uint64_t calls_seen = 0;
  };

  std::vector<Rule> rules_;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_FAULT_INJECTOR_H_
