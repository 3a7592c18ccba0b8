#ifndef OMPRR_SIM_CUDA_PTX_HEAP_H_
#define OMPRR_SIM_CUDA_PTX_HEAP_H_

#include <cstdint>
#include <map>

#include "sim/core/device_memory.h"

namespace omprr::sim::ptx {

// What kernels get from malloc. It outlasts launches, as on hardware.
class Heap {
 public:
  Heap(DeviceMemory& memory, int device) : memory_(memory), device_(device) {}
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  uint64_t limit() const { return limit_; }
  void set_limit(uint64_t limit) { limit_ = limit; }
  bool was_used() const { return was_used_; }

  // Returns 0 if there is no room.
  uint64_t Allocate(uint64_t size);
  // Returns false unless `address` came from Allocate and is still live.
  bool Free(uint64_t address);

 private:
  DeviceMemory& memory_;
  int device_;
  uint64_t limit_ = 8 << 20;
  uint64_t in_use_ = 0;
  bool was_used_ = false;
  std::map<uint64_t, uint64_t> sizes_;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_HEAP_H_
