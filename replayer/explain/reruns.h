#ifndef OMPRR_REPLAYER_EXPLAIN_RERUNS_H_
#define OMPRR_REPLAYER_EXPLAIN_RERUNS_H_

#include <cstdint>
#include <vector>

#include "replayer/explain/rig.h"

namespace omprr {

struct RerunOptions {
  // How to run it. Experiments add their own variations.
  pb::Request request;
  int repetitions = 1;
  // Whether the kernel may run more often than that.
  bool may_investigate = true;
  // Null if no result is being written.
  ChunkSink store;
};

struct Investigation {
  // The plan's evidence, and what the runs added.
  Dossier dossier;
  // The run that the differences come from.
  Attempt attempt;
  // Of each repetition, if they all matched.
  std::vector<uint64_t> nanoseconds;
  // Words that were rewritten only because they look like pointers.
  uint64_t guessed_pointers = 0;
};

// Runs a launch, and then again in other ways, to tell a real difference from a
// race, a fault or a shortcoming of the capture, and a real match from luck.
Investigation Investigate(const Subject& subject, const RerunOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_RERUNS_H_
