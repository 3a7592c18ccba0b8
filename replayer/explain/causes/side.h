#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_SIDE_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_SIDE_H_

#include <optional>
#include <string>
#include <vector>

#include "replayer/explain/trace/job.pb.h"
#include "replayer/explain/trace/trace_memory.h"
#include "replayer/run/worker.h"

namespace omprr {

// One way to run a side.
struct Experiment {
  TraceSettings trace;
  // With one team of one thread.
  bool is_serial = false;
  // Added to the side's own.
  uint32_t schedule = 0;
  // If present, these lines are compiled with the program's own leave to change
  // results, and only the sites with a mode are traced. Otherwise none is.
  std::optional<std::vector<pb::SourceLine>> relaxed;
};

struct Observation {
  bool is_clean() const { return attempt.is_clean(); }

  Attempt attempt;
  TraceResult trace;
};

// One build of a kernel on one device, with the inputs of one launch.
class Side {
 public:
  virtual ~Side() = default;

  // "cuda:0 (simulated)", "the new build on host:0"
  virtual const std::string& name() const = 0;
  virtual const pb::Device& device() const = 0;
  // Whether its approximate instructions give other results than usual.
  virtual bool is_varied() const = 0;
  virtual const pb::Listing& listing() const = 0;

  // What the program's own code gives.
  virtual const Attempt& Untraced() = 0;
  virtual Observation Run(const Experiment& experiment) = 0;

  // One in which every site does nothing.
  Experiment Idle() const {
    return {.trace = TraceSettings(listing().sites_size())};
  }
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_SIDE_H_
