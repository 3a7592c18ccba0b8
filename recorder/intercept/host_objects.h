#ifndef OMPRR_RECORDER_INTERCEPT_HOST_OBJECTS_H_
#define OMPRR_RECORDER_INTERCEPT_HOST_OBJECTS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/image/image_layout.h"
#include "recorder/intercept/host_symbols.h"
#include "recorder/snapshot/source.h"
#include "runtime/omp/abi.h"

namespace omprr {

// Finds the bounds of the host's objects for one launch, on the thread that
// makes it. Heap objects that it has found outlast it, even if they are freed.
class HostObjects {
 public:
  // `layout` is that of the kernel's image, or null. The stack below
  // `lowest_frame` is the recorder's.
  HostObjects(HostSymbols& symbols, const ImageLayout* layout,
              const omp::MapList& maps, const void* lowest_frame);
  HostObjects(const HostObjects&) = delete;
  ~HostObjects();

  // As in MemoryAccess.
  std::optional<OutsideObject> At(uint64_t address,
                                  MemoryAccess::Search search);
  static std::optional<OutsideObject> NewObjectAt(uint64_t address);
  std::optional<HostCode> CodeAt(uint64_t address);

 private:
  std::optional<OutsideObject> StaticAt(uint64_t address);
  std::optional<OutsideObject> FrameAt(uint64_t address);
  const RangeMap<OutsideObject>& variables();

  HostSymbols& symbols_;
  const ImageLayout* layout_;
  omp::MapList maps_;
  uint64_t lowest_frame_;
  // What the construct maps.
  std::optional<RangeMap<OutsideObject>> variables_;
  // Where this thread's stack frames meet, by increasing address.
  std::optional<std::vector<uint64_t>> frames_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_HOST_OBJECTS_H_
