#ifndef OMPRR_BASE_PAGES_H_
#define OMPRR_BASE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>

namespace omprr {

// Gives the range its pages in one call, which is faster than a fault for each.
// Before Linux 5.14 it does nothing.
inline void PrepareForWriting(void* start, size_t size) {
  constexpr int kPopulateWrite = 23;  // Not in glibc 2.28's headers.
  madvise(start, size, kPopulateWrite);
}

}  // namespace omprr

#endif  // OMPRR_BASE_PAGES_H_
