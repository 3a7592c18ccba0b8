#ifndef OMPRR_REPLAYER_VERDICT_POLICY_H_
#define OMPRR_REPLAYER_VERDICT_POLICY_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/image/type.h"
#include "replayer/verdict/allowance.h"
#include "runtime/device_selector.h"
#include "runtime/kernel_filter.h"

namespace omprr {

// A kernel's place among those of its function.
struct KernelPosition {
  uint32_t number = 1;
  uint32_t count = 1;
};

// `all` has the symbol of every kernel of its module.
KernelPosition PositionOf(const std::string& symbol,
                          const std::vector<std::string>& all);

// What may differ, and by how much. By default, nothing may. Where rules
// disagree, the later one wins.
class Policy {
 public:
  // Whose outputs are being judged.
  struct Subject {
    const pb::Kernel& kernel;
    const pb::Device& device;
  };

  // An error gives the file, the line and the column.
  static absl::StatusOr<Policy> Load(const std::string& path);
  static absl::StatusOr<Policy> Parse(std::string_view file,
                                      const std::string& path);

  // A rule with a position applies only to kernels that have been introduced.
  bool needs_introduction(const pb::Kernel& kernel) const {
    return has_positions_ && !positions_.contains(kernel.symbol());
  }
  void Introduce(const pb::Kernel& kernel,
                 const std::vector<std::string>& all) {
    positions_[kernel.symbol()] = PositionOf(kernel.symbol(), all).number;
  }

  // The reason, if the kernel is not to be run.
  std::optional<std::string> Skips(const Subject& subject);

  // For a variable without debug information. Null if no rule gives one.
  const Type* TypeOf(const Subject& subject, const std::string& variable);

  Allowance For(const Subject& subject, const std::string& variable);
  // The policy and the subject must outlive it.
  Allowances For(const Subject& subject) {
    return [this, subject](const std::string& variable) {
      return For(subject, variable);
    };
  }

  // A sentence for each rule that has applied to nothing so far.
  std::vector<std::string> UnusedRules() const;

 private:
  struct Rule {
    std::string place;
    KernelFilter kernels;
    std::optional<uint32_t> position;
    std::optional<std::string> variable;
    std::optional<DeviceSelector> devices;
    const Type* type = nullptr;
    Tolerance tolerance;
    std::optional<bool> nans_equal;
    std::optional<bool> skip;
    // Present if it expects a difference.
    std::optional<bool> may_vary;
    std::string finding;
    std::string reason;
    bool used = false;
  };

  // Marks the rule as used if it applies.
  bool Applies(Rule& rule, const Subject& subject,
               const std::string* name) const;

  std::vector<Rule> rules_;
  bool has_positions_ = false;
  // By symbol.
  std::map<std::string, uint32_t> positions_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_POLICY_H_
