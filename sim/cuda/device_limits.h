#ifndef OMPRR_SIM_CUDA_DEVICE_LIMITS_H_
#define OMPRR_SIM_CUDA_DEVICE_LIMITS_H_

// The simulated device's shape, which is an H100's whatever its architecture.
namespace omprr::sim::cuda {

inline constexpr int kMultiprocessors = 132;
inline constexpr int kMaxThreadsPerMultiprocessor = 2048;
inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr int kMaxBlock[] = {1024, 1024, 64};
inline constexpr int kMaxGrid[] = {0x7fffffff, 65535, 65535};
inline constexpr int kRegistersPerBlock = 65536;
inline constexpr int kDefaultSharedBytes = 48 << 10;
inline constexpr int kMaxSharedBytes = 227 << 10;

// What the driver keeps of the device's total memory. LLVM's recorder counts on
// the total being too much to allocate, and takes 1 GiB less.
inline constexpr int kDriverBytes = 2 << 20;

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_DEVICE_LIMITS_H_
