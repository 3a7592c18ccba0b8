#ifndef OMPRR_FORMATS_RECORDINGS_CONVERSION_H_
#define OMPRR_FORMATS_RECORDINGS_CONVERSION_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "formats/recordings/recording.h"

namespace omprr {

// Writes a capture, a chunk at a time, with a caveat for each thing that the
// recording lacks. `source` names the recording. With a `program`, which must
// hold the recording's image, the capture gets its other images too.
absl::Status WriteAsCapture(const Recording& recording,
                            const std::string& source,
                            const std::optional<RecordingFile>& program,
                            const std::string& capture_path);

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_CONVERSION_H_
