#ifndef OMPRR_BASE_PROCESSORS_H_
#define OMPRR_BASE_PROCESSORS_H_

#include <sched.h>

#include <cstdint>

namespace omprr {

// Those that this thread may run on.
inline uint64_t UsableProcessors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

}  // namespace omprr

#endif  // OMPRR_BASE_PROCESSORS_H_
