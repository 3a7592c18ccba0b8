#ifndef OMPRR_RECORDER_LAUNCHER_RUN_PROGRAM_H_
#define OMPRR_RECORDER_LAUNCHER_RUN_PROGRAM_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct ProgramOutcome {
  // As waitpid gives it.
  int wait_status = 0;
  // The files that were written, in the order in which they were begun.
  std::vector<std::string> captures;
  // A recorder has told the user of an error.
  bool stopped = false;
  // Why some process recorded nothing.
  std::vector<std::string> explanations;
};

struct RecordOptions {
  std::vector<std::string> command;
  // PREFIX/lib
  std::string library_directory;
  bool simulate = false;
};

// Runs a command with libomprr.so preloaded, under the OMPRR_* settings of this
// process, and waits for it. Then it closes
// the captures of processes that were killed. Fails if the settings are wrong
// or the command cannot be started.
absl::StatusOr<ProgramOutcome> RunProgram(const RecordOptions& options);

// Dies of the signal that killed the program, or returns its exit status.
int EndAsProgramDid(int wait_status);

}  // namespace omprr

#endif  // OMPRR_RECORDER_LAUNCHER_RUN_PROGRAM_H_
