#ifndef OMPRR_SIM_HSA_ISA_KERNEL_DESCRIPTOR_H_
#define OMPRR_SIM_HSA_ISA_KERNEL_DESCRIPTOR_H_

#include <cstdint>

namespace omprr::sim::hsa {

// The 64 bytes at a kernel's ".kd" symbol, as LLVM's AMDGPU guide lays them
// out.
struct KernelDescriptor {
  // Bits of `properties`. The first seven ask for scalar registers, in order.
  enum Property : uint16_t {
    kPrivateSegmentBuffer = 1 << 0,
    kDispatchPointer = 1 << 1,
    kQueuePointer = 1 << 2,
    kKernargPointer = 1 << 3,
    kDispatchId = 1 << 4,
    kFlatScratchInit = 1 << 5,
    kPrivateSegmentSize = 1 << 6,
    kDynamicStack = 1 << 11,
  };

  bool Has(Property property) const { return (properties & property) != 0; }

  // Ordinary and accumulation registers together.
  int vector_registers() const { return ((resources1 & 0x3f) + 1) * 8; }
  int ordinary_vector_registers() const {
    return ((resources3 & 0x3f) + 1) * 4;
  }
  uint32_t initial_mode() const {
    return (resources1 >> 12 & 0xff) | (resources1 >> 21 & 1) << 8 |
           (resources1 >> 23 & 1) << 9;
  }
  int user_scalar_registers() const { return resources2 >> 1 & 0x1f; }
  bool wants_scratch_offset() const { return (resources2 & 1) != 0; }
  bool wants_workgroup_id(int axis) const {
    return resources2 >> (7 + axis) & 1;
  }
  bool wants_workgroup_info() const { return resources2 >> 10 & 1; }
  int work_item_axes() const { return (resources2 >> 11 & 3) + 1; }

  uint32_t group_segment_size;
  uint32_t private_segment_size;
  uint32_t kernarg_size;
  uint32_t reserved0;
  int64_t entry_offset;  // From this descriptor.
  uint32_t reserved1[5];
  uint32_t resources3;
  uint32_t resources1;
  uint32_t resources2;
  uint16_t properties;
  uint16_t kernarg_preload;
  uint32_t reserved2;
};

static_assert(sizeof(KernelDescriptor) == 64);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_KERNEL_DESCRIPTOR_H_
