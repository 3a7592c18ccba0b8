#ifndef OMPRR_REPLAYER_VERDICT_POLICY_H_
#define OMPRR_REPLAYER_VERDICT_POLICY_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/image/type.h"
#include "replayer/verdict/difference.h"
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

  // Gives `type` a value if it is null.
  Tolerance Apply(const Subject& subject, const std::string& variable,
                  const Type*& type);

  // Whether the differences that led to the verdict are all expected. Notes the
  // reasons in them.
  bool Expects(const Subject& subject, pb::Verdict verdict,
               std::vector<pb::Difference>& differences);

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
    // DIFFERENT, NONDETERMINISTIC or SKIPPED.
    std::optional<pb::Verdict> verdict;
    std::string reason;
    bool used = false;

    // Marks the rule as used if it applies.
    bool AppliesTo(const Subject& subject, const std::string* name);
  };

  std::vector<Rule> rules_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_POLICY_H_
