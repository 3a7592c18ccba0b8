#ifndef OMPRR_FUZZ_SCRATCH_H_
#define OMPRR_FUZZ_SCRATCH_H_

#include <cstdlib>
#include <string>

#include "fuzz/target.h"

namespace omprr::fuzz {

// For the files that a target writes, again and again.
inline std::string ScratchPath(const std::string& name) {
  const char* folder = std::getenv("OMPRR_FUZZ_SCRATCH");
  Require(folder != nullptr, "OMPRR_FUZZ_SCRATCH names a folder");
  return folder + ("/" + name);
}

}  // namespace omprr::fuzz

#endif  // OMPRR_FUZZ_SCRATCH_H_
