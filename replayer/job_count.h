#ifndef OMPRR_REPLAYER_JOB_COUNT_H_
#define OMPRR_REPLAYER_JOB_COUNT_H_

#include <cstdint>
#include <string>

namespace omprr {

// What this process may still take, of the machine and of each control group
// above it. `root` stands before /proc and /sys.
uint64_t AvailableMemory(const std::string& root = "");

// How many launches of at most `launch_bytes` to replay at once. At least 1.
uint64_t DefaultJobCount(uint64_t processors, uint64_t memory,
                         uint64_t launch_bytes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_JOB_COUNT_H_
