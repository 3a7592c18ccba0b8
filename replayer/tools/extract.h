#ifndef OMPRR_REPLAYER_TOOLS_EXTRACT_H_
#define OMPRR_REPLAYER_TOOLS_EXTRACT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"

namespace omprr {

// What went into the file, for someone who is about to share it.
struct Extract {
  const HistoryEntry* entry = nullptr;
  pb::Process process;
  std::vector<pb::Module> modules;
  pb::Inputs inputs;
  uint64_t file_size = 0;
};

// Writes one launch as a capture of its own, under the same index. It leaves
// out the other launches, and what identifies the process.
absl::StatusOr<Extract> ExtractLaunch(CaptureReader& capture, uint64_t index,
                                      const std::string& path);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_EXTRACT_H_
