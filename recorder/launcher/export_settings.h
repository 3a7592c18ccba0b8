#ifndef OMPRR_RECORDER_LAUNCHER_EXPORT_SETTINGS_H_
#define OMPRR_RECORDER_LAUNCHER_EXPORT_SETTINGS_H_

#include "absl/status/status.h"
#include "recorder/launcher/record_arguments.h"

namespace omprr {

// Sets the OMPRR_* variables that the recorder reads. The values are checked
// here, so that an error can name the flag.
absl::Status ExportSettings(const RecordArguments& arguments);

}  // namespace omprr

#endif  // OMPRR_RECORDER_LAUNCHER_EXPORT_SETTINGS_H_
