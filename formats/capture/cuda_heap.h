#ifndef OMPRR_FORMATS_CAPTURE_CUDA_HEAP_H_
#define OMPRR_FORMATS_CAPTURE_CUDA_HEAP_H_

#include <cstdint>

// Where malloc in a kernel takes memory on an NVIDIA GPU. No call tells it.
namespace omprr {

// The driver keeps a pool of its own in the 4 GiB up to here, with the heap in
// it. A heap that is too large for that follows, in the same reservation.
inline constexpr uint64_t kEndOfCudaPool = 0x3'0020'0000;

// The heap is not at the pool's ends, where a word is more likely to be a small
// integer beside a 2 or a 3.
inline constexpr uint64_t kCudaHeapBegin = 0x2'0020'0000;
inline constexpr uint64_t kUsualCudaHeapEnd = 0x3'0000'0000;

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_CUDA_HEAP_H_
