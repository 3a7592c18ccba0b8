#ifndef OMPRR_RECORDER_OUTPUT_FILE_H_
#define OMPRR_RECORDER_OUTPUT_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "formats/capture/capture.pb.h"

namespace omprr {

// Fills in %p, %r and %%. A rank whose pattern has no %r gets ".rankN" before
// the extension.
std::string ExpandOutputPattern(std::string_view pattern,
                                const pb::Process& process);

struct OutputFile {
  std::string path;
  // Empty, and locked for as long as it is open.
  Descriptor descriptor;
};

// Replaces an older capture at `path`. If that one is being written, or belongs
// to the same session, the process id goes before the extension instead.
absl::StatusOr<OutputFile> ClaimOutputFile(const std::string& path,
                                           const pb::Process& process);

// Marks as whole a capture of this session whose process ended without doing
// so, and notes how the process `pid` ended. Leaves alone one that is still
// being written.
absl::Status SealCapture(const std::string& path, std::string_view session,
                         int64_t pid, int wait_status);

// A name that no other run has.
std::string NewSessionName();

}  // namespace omprr

#endif  // OMPRR_RECORDER_OUTPUT_FILE_H_
