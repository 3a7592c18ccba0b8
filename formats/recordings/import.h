#ifndef OMPRR_FORMATS_RECORDINGS_IMPORT_H_
#define OMPRR_FORMATS_RECORDINGS_IMPORT_H_

#include <string>

#include "absl/status/statusor.h"
#include "formats/recordings/recording.h"

namespace omprr {

struct ImportOptions {
  // The executable or library that holds the recording's image. May be empty.
  std::string program;
  // For a recording that lacks them, as in "arena+64,0x2a,-7". May be empty.
  std::string arguments;
};

// Tries each format in turn. A fuzzer can serve the files from memory.
absl::StatusOr<Recording> ReadRecording(const std::string& path,
                                        const FileOpener& open);

// Writes a capture of the recording's one launch. Whatever the recording lacks
// is among that launch's caveats.
absl::Status ImportRecording(const std::string& path,
                             const std::string& capture_path,
                             const ImportOptions& options);

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_IMPORT_H_
