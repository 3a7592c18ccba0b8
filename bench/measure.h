#ifndef OMPRR_BENCH_MEASURE_H_
#define OMPRR_BENCH_MEASURE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct Command {
  std::vector<std::string> words;
  // Each as NAME=value.
  std::vector<std::string> environment;
  // Removed before each run, since replacing a large file takes time.
  std::string output;
  int exit_status = 0;
};

// Each is the least of all runs, since other work can only add to it.
struct Cost {
  double seconds;
  // The number that the command printed first, if any.
  double own_seconds;
  // Of the largest of its processes.
  double peak_bytes;
  // Through read calls, so without libraries' code.
  double bytes_read;
  std::string printed;
};

// Runs the commands in turn, `runs` times over, in the current folder. Before
// each, it touches and frees `memory` bytes, which should be all that they use.
absl::StatusOr<std::vector<Cost>> Measure(const std::vector<Command>& commands,
                                          int runs, uint64_t memory);

// Of one thread, over 64 MiB of memory in chunks, in bytes a second.
double MeasureHashingRate();

}  // namespace omprr

#endif  // OMPRR_BENCH_MEASURE_H_
