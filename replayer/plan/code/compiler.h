#ifndef OMPRR_REPLAYER_PLAN_CODE_COMPILER_H_
#define OMPRR_REPLAYER_PLAN_CODE_COMPILER_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace omprr {

// That of libomptarget's JIT, and of ptxas.
inline constexpr int kDefaultOptLevel = 3;

struct CompiledImage {
  std::string bytes;
  std::string summary;  // "bitcode compiled by /usr/bin/clang-19 at -O3"
};

// Turns LLVM bitcode or PTX into an image that a driver loads, with the
// installed Clang and ptxas. `architecture` must be one that the code fits.
absl::StatusOr<CompiledImage> Compile(std::string_view source,
                                      std::string_view architecture,
                                      int opt_level);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_CODE_COMPILER_H_
