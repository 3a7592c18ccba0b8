#ifndef OMPRR_REPLAYER_VERDICT_POLICY_H_
#define OMPRR_REPLAYER_VERDICT_POLICY_H_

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
    std::optional<std::string> variable;
    std::optional<DeviceSelector> devices;
    const Type* type = nullptr;
    Tolerance tolerance;
    std::optional<bool> nans_equal;
    std::optional<bool> skip;
    // Present if it expects a difference.
    std::optional<bool> may_vary;
    std::string reason;
    bool used = false;

    // Marks the rule as used if it applies.
    bool AppliesTo(const Subject& subject, const std::string* name);
  };

  std::vector<Rule> rules_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_POLICY_H_
