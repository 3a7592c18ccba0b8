#ifndef OMPRR_RUNTIME_DEVICE_SELECTOR_H_
#define OMPRR_RUNTIME_DEVICE_SELECTOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

namespace pb {
class Device;
}  // namespace pb

// The backend that a name such as "amd" or "nvidia" stands for, in lower case.
std::string_view CanonicalBackend(std::string_view name);

// Chooses devices, in the syntax of ONEAPI_DEVICE_SELECTOR: terms such as
// "host", "cuda:0,1", "hsa:*" and "*:gpu", joined by ";". A term that starts
// with "!" excludes. "*" leaves out a backend that is only for replay, since
// other backends list the same GPUs.
class DeviceSelector {
 public:
  static absl::StatusOr<DeviceSelector> Parse(std::string_view text);

  // Refuses a backend that is only for replay.
  static absl::StatusOr<DeviceSelector> ParseForRecording(
      std::string_view text);

  // Absent if the device is not selected. Earlier terms give lower ranks.
  std::optional<int> Rank(std::string_view backend, uint32_t index) const;

  // To exclude a vendor's GPU excludes it under liboffload too.
  std::optional<int> Rank(const pb::Device& device) const;

  // Like Rank, but a vendor's terms also take in its GPUs under liboffload.
  bool Describes(const pb::Device& device) const;

  // Whether any device of the backend could be selected.
  bool Allows(std::string_view backend) const;

  const std::string& text() const { return text_; }

 private:
  struct Term {
    std::string backend;  // Or "*".
    std::string kind;     // "cpu", "gpu" or "*".
    std::optional<uint32_t> index;

    bool Covers(std::string_view name) const;
    bool Covers(std::string_view name, uint32_t number) const {
      return Covers(name) && index.value_or(number) == number;
    }
  };

  absl::Status AddTerms(std::string_view text);
  static bool AnyDescribes(const std::vector<Term>& terms,
                           const pb::Device& device);

  std::string text_;
  std::vector<Term> included_;
  std::vector<Term> excluded_;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_DEVICE_SELECTOR_H_
