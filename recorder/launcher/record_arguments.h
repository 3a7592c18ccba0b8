#ifndef OMPRR_RECORDER_LAUNCHER_RECORD_ARGUMENTS_H_
#define OMPRR_RECORDER_LAUNCHER_RECORD_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

namespace omprr {

// Those of `omprr record`, as they were typed.
struct RecordArguments {
  std::string output = "capture.omprr";
  std::optional<std::string> device;
  std::optional<std::string> kernel;
  std::optional<std::string> launches;
  std::optional<std::string> ranks;
  std::optional<std::string> host_memory;
  bool all_memory = false;
  bool hashes = false;
  bool progress = false;
  bool sanitize = false;
  bool simulate = false;
  std::vector<std::string> command;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_LAUNCHER_RECORD_ARGUMENTS_H_
