#ifndef OMPRR_FORMATS_RECORDINGS_LLVM_DESCRIPTOR_H_
#define OMPRR_FORMATS_RECORDINGS_LLVM_DESCRIPTOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

// The .json file of one of LLVM's recordings.
struct LlvmDescriptor {
  static constexpr uint64_t kLargestFile = 1 << 20;

  // Nothing if `text` is some other JSON.
  static absl::StatusOr<std::optional<LlvmDescriptor>> Parse(
      std::string_view text);

  // The layout that came after LLVM 22.
  bool is_new = false;
  std::string kernel;
  uint32_t device = 0;
  uint32_t blocks = 0;
  uint32_t threads = 0;
  uint32_t dynamic_shared_bytes = 0;
  uint64_t trip_count = 0;
  uint64_t arena_address = 0;
  // The bytes used in the old layout, and those reserved in the new.
  uint64_t arena_size = 0;
  // Each with its offset added.
  std::vector<uint64_t> arguments;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_LLVM_DESCRIPTOR_H_
