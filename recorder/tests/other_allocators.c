// Kernels on GPU memory that the vendor's driver gave out, as frameworks use
// it. Usage: other_allocators cuda|managed|hsa

#include <cuda.h>
#include <dlfcn.h>
#include <hsa/hsa_ext_amd.h>
#include <omp.h>
#include <string.h>

#include "corpus/check.h"

#define QUOTE(name) #name
#define DRIVER(name) ((__typeof__(name)*)dlsym(library, QUOTE(name)))

enum { kSize = 600, kGranule = 2 << 20 };
static void* library;
static int is_cuda;
static int is_managed;
static hsa_amd_memory_pool_t pool;

static hsa_status_t FirstPool(hsa_amd_memory_pool_t found, void* unused) {
  (void)unused;
  pool = found;
  return HSA_STATUS_INFO_BREAK;
}

static void* Allocate(size_t size) {
  void* memory = NULL;
  if (is_managed) {
    CHECK(DRIVER(cuMemAllocManaged)((CUdeviceptr*)&memory, size,
                                    CU_MEM_ATTACH_GLOBAL) == CUDA_SUCCESS);
  } else if (is_cuda) {
    CHECK(DRIVER(cuMemAlloc)((CUdeviceptr*)&memory, size) == CUDA_SUCCESS);
  } else {
    CHECK(DRIVER(hsa_amd_memory_pool_allocate)(pool, size, 0, &memory) ==
          HSA_STATUS_SUCCESS);
  }
  return memory;
}

static void Free(void* memory) {
  CHECK(is_cuda
            ? DRIVER(cuMemFree)((CUdeviceptr)memory) == CUDA_SUCCESS
            : DRIVER(hsa_amd_memory_pool_free)(memory) == HSA_STATUS_SUCCESS);
}

// Two mappings in a larger reservation. Returns where they meet.
static double* GrownPool(void) {
  const CUmemAllocationProp properties = {
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access = {properties.location,
                                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr base;
  CHECK(DRIVER(cuMemAddressReserve)(&base, 4 * kGranule, 0, 0, 0) ==
        CUDA_SUCCESS);
  for (int i = 0; i < 2; ++i) {
    CUmemGenericAllocationHandle handle;
    CHECK(DRIVER(cuMemCreate)(&handle, kGranule, &properties, 0) ==
          CUDA_SUCCESS);
    CHECK(DRIVER(cuMemMap)(base + i * kGranule, kGranule, 0, handle, 0) ==
          CUDA_SUCCESS);
  }
  CHECK(DRIVER(cuMemSetAccess)(base, 2 * kGranule, &access, 1) == CUDA_SUCCESS);
  return (double*)(base + kGranule);
}

static void Fill(double* values) {
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (int i = 0; i < kSize; ++i) values[i] = i + STEP;
}

// The padding makes it too large to be searched word by word.
struct View {
  double *begin, *end;
  double padding[kSize];
};

static double Sum(struct View view) {
  double sum = 0;
#pragma omp target map(to : view) map(sum)
  for (double* value = view.begin; value != view.end; ++value) sum += *value;
  return sum;
}

int main(int argc, char** argv) {
  void* first = omp_target_alloc(8, 0);
  is_managed = strcmp(argv[argc - 1], "managed") == 0;
  is_cuda = strcmp(argv[argc - 1], "hsa") != 0;
  library = dlopen(is_cuda ? "libcuda.so" : "libhsa-runtime64.so", RTLD_NOW);
  if (!is_cuda) {
    hsa_amd_pointer_info_t info = {.size = sizeof(info)};
    DRIVER(hsa_amd_pointer_info)(first, &info, NULL, NULL, NULL);
    DRIVER(hsa_amd_agent_iterate_memory_pools)(info.agentOwner, FirstPool,
                                               NULL);
  }
  // The second may take the addresses of the first, with another size.
  for (int round = 0; round < 3; ++round) {
    const int is_grown = is_cuda && round == 2;
    double* memory = is_grown
                         ? GrownPool() - kSize / 2
                         : Allocate((1 + 3 * round) * kSize * sizeof(double));
    double* piece = is_grown ? memory : memory + round * kSize;
    Fill(piece);
    CHECK(Sum((struct View){piece, piece + kSize, {0}}) ==
          kSize * (kSize - 1) / 2 + kSize * STEP);
    if (!is_grown) Free(memory);
  }
  return 0;
}
