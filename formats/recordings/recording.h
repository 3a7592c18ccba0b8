#ifndef OMPRR_FORMATS_RECORDINGS_RECORDING_H_
#define OMPRR_FORMATS_RECORDINGS_RECORDING_H_

// What every format of recording is read into. docs/reference/importing.md
// tells how to add a format.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/recordings/recording_file.h"

namespace omprr {

// One launch, as another tool recorded it.
struct Recording {
  static constexpr uint64_t kLargestImage = uint64_t{2} << 30;
  static constexpr uint64_t kLargestArena = uint64_t{1} << 40;

  struct Global {
    std::string symbol;
    RecordingFile before;
  };

  std::string kernel;
  // Machine code for a GPU.
  RecordingFile image;
  uint32_t device_index = 0;

  // As launched.
  uint32_t blocks = 0;
  uint32_t threads = 0;
  uint32_t dynamic_shared_bytes = 0;
  uint64_t trip_count = 0;

  // As in pb::Kernel. With 0, the arguments include the launch environment.
  uint32_t abi_version = 0;
  uint32_t argument_count = 0;
  // Absent if the recorder lost them.
  std::optional<std::vector<uint64_t>> arguments;

  // All the memory that the program had allocated, in one piece.
  uint64_t arena_address = 0;
  RecordingFile arena_before;
  // Of the same size, or else why there is none.
  absl::StatusOr<RecordingFile> arena_after;
  std::vector<Global> globals;

  // Anything else that the kernel may use and the recording does not hold.
  std::vector<std::string> hidden_state;
};

// The recording, or nothing if `file` is not of this format. An error means
// that it is, but cannot be used. Any other files come from `open`.
using RecordingReader = absl::StatusOr<std::optional<Recording>>(
    const RecordingFile& file, const FileOpener& open);

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_RECORDING_H_
