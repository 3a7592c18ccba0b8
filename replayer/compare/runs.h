#ifndef OMPRR_REPLAYER_COMPARE_RUNS_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_H_

// Compares two whole runs of a program, recorded with --hashes.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"

namespace omprr {

struct RunComparison {
  struct Divergence {
    enum class Cause {
      kInputs,    // On the host, or in a library.
      kKernel,    // Equal inputs gave other outputs.
      kSequence,  // Only one of the runs made the launch.
    };
    Cause cause;
    // The run that the launch is described from.
    const CaptureReader* run;
    const HistoryEntry* entry;
    std::vector<std::string> variables;
  };

  // Launches that agree, before any divergence.
  uint64_t agreeing = 0;
  std::optional<Divergence> divergence;
  // Why the runs could not be compared to their ends.
  std::vector<std::string> problems;
  // One of them is damage.
  bool is_damaged = false;
};

// A launch is paired with the one of the same kernel and ordinal. Fails if a
// run has no hashes.
absl::StatusOr<RunComparison> CompareRuns(CaptureReader& first,
                                          CaptureReader& second);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_H_
