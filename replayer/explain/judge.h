#ifndef OMPRR_REPLAYER_EXPLAIN_JUDGE_H_
#define OMPRR_REPLAYER_EXPLAIN_JUDGE_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replayer/plan/planner.h"
#include "replayer/run/worker.h"

namespace omprr {

struct Judgement {
  pb::Verdict verdict = pb::FAILED;
  // Empty if the differences say it all.
  std::string reason;
  std::vector<std::string> notes;
  // The run that the verdict rests on, if the kernel returned.
  std::optional<pb::Run> run;
  // Of each repetition, if they all matched.
  std::vector<uint64_t> nanoseconds;
  std::vector<pb::Difference> differences;
  // The policy expects the verdict, so it is no failure.
  bool expected = false;
  uint64_t moved_allocations = 0;
  // Words that were rewritten only because they look like pointers.
  uint64_t guessed_pointers = 0;
  // The capture could not be read.
  bool damaged = false;

  bool is_verified() const {
    return expected || verdict == pb::IDENTICAL ||
           verdict == pb::WITHIN_TOLERANCE;
  }
};

struct JudgeOptions {
  // How to run it. The judge adds the launch, and its own variations.
  pb::Request request;
  int repetitions = 1;
  // Whether the kernel may run more often than that, to explain a mismatch.
  bool may_investigate = true;
  std::chrono::duration<double> timeout{};
  // Null if no result is being written.
  Worker::ChunkSink store;
};

// Runs a launch. If it does not match, runs it again in other ways, to tell a
// real difference from a race, a fault or a shortcoming of the capture.
Judgement Judge(const LaunchPlan& plan, const pb::Device& device,
                Worker& worker, const JudgeOptions& options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_JUDGE_H_
