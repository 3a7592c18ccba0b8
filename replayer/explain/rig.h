#ifndef OMPRR_REPLAYER_EXPLAIN_RIG_H_
#define OMPRR_REPLAYER_EXPLAIN_RIG_H_

// What experiments on one launch have to work with.

#include <chrono>
#include <functional>
#include <string>

#include "replayer/plan/plan.h"
#include "replayer/plan/recorded_launch.h"
#include "replayer/run/worker.h"

namespace omprr {

// Some code on some device, ready to run the launch.
struct Rig {
  Attempt Run(const pb::Request& request,
              const ChunkSink& store = nullptr) const {
    pb::Request complete = request;
    complete.set_send_chunks(store != nullptr);
    return worker->Run(plan, complete, timeout, store);
  }

  Plan plan;
  pb::Device device;
  Worker* worker = nullptr;
  std::chrono::duration<double> timeout{};
};

struct Subject {
  // A rig that is set up when it is first needed. Null if there can be none.
  using Spare = std::function<const Rig*()>;

  const RecordedLaunch& launch;
  const Rig& rig;
  // The recorded build, on this device or on another.
  Spare recorded_build = [] { return nullptr; };
  // The recorded build on the device that is most like the recorded one.
  Spare recorded_code = [] { return nullptr; };
  // The recorded code on the simulator that it was recorded on.
  Spare recorded_simulator = [] { return nullptr; };
};

// Whether both ran cleanly, and gave the same values. Padding is no value.
bool SameValues(const Attempt& a, const Attempt& b);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_RIG_H_
