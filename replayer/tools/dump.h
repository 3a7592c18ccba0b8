#ifndef OMPRR_REPLAYER_TOOLS_DUMP_H_
#define OMPRR_REPLAYER_TOOLS_DUMP_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "replayer/tools/npy.h"
#include "replayer/verdict/policy.h"

namespace omprr {

struct DumpOptions {
  uint64_t launch = 0;
  // NAME, or NAME#K for the Kth of several with one name.
  std::string variable;
  bool before = false;
  Policy* policy = nullptr;  // For types. May be null.
  std::string path;
};

// Writes a variable of a capture or a result as a .npy file. It runs no code.
absl::StatusOr<NpyArray> DumpVariable(CaptureReader& capture,
                                      const DumpOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_DUMP_H_
