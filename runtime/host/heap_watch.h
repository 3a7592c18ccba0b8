#ifndef OMPRR_RUNTIME_HOST_HEAP_WATCH_H_
#define OMPRR_RUNTIME_HOST_HEAP_WATCH_H_

// Learns the bounds of this process's heap objects, by redirecting the calls
// that chosen libraries make to the allocator. The allocator stays the
// program's own. New objects are cleared, so that what they held before is
// neither captured nor compared. Thread-safe.

#include <cstdint>
#include <optional>

#include "runtime/host/object_table.h"

namespace omprr::heap_watch {

// `address` lies in an image that the CPU device has loaded.
void WatchKernels(const void* address);
// The libraries that the program has loaded so far.
void WatchProgram();

// From here to EndLaunch, what the calling thread allocates outside a kernel is
// not the program's. A kernel's new objects hold `filler`.
void BeginLaunch(char filler = 0);
void EndLaunch();

// What the library at `address` makes with `new` is not the program's. A stale
// word on the stack may point at such an object, which changes during a launch.
void IgnoreObjectsOf(const void* address);

// These do what ObjectTable's do, and a launch is a round.
std::optional<HeapObject> Find(uint64_t address);
void Hold(uint64_t address);
void Adopt(uint64_t address, uint64_t size);

}  // namespace omprr::heap_watch

#endif  // OMPRR_RUNTIME_HOST_HEAP_WATCH_H_
