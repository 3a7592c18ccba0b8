// Allocation, and virtual memory.

#include <bit>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/cuda/device_limits.h"
#include "sim/cuda/entry.h"

namespace omprr::sim::cuda {
namespace {

absl::Status AllocateOnDevice(Driver& driver, Context& context,
                              CUdeviceptr* out, size_t size) {
  RETURN_IF_ERROR(Give(out, 0));
  ASSIGN_OR_RETURN(*out, driver.memory.Allocate(context.device(), size));
  driver.allocations[*out] = {.context = &context};
  return absl::OkStatus();
}

absl::StatusOr<CUdeviceptr> AllocateOnHost(Driver& driver, Context& context,
                                           size_t size, bool pinned) {
  ASSIGN_OR_RETURN(const CUdeviceptr address,
                   driver.memory.AllocateHost(size, Rights::Everyone()));
  driver.allocations[address] = {&context, pinned};
  return address;
}

absl::Status CheckAllocated(const Driver& driver, CUdeviceptr address,
                            bool pinned) {
  const auto found = driver.allocations.find(address);
  if (found != driver.allocations.end() && found->second.pinned == pinned) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%#x is not a live allocation of that kind", address));
}

// Like the real call, it waits for the work that may be using the memory.
absl::Status Free(Driver& driver, CUdeviceptr address, bool pinned) {
  if (address == 0) return absl::OkStatus();
  RETURN_IF_ERROR(CheckAllocated(driver, address, pinned));
  RETURN_IF_ERROR(driver.allocations[address].context->SynchronizeAll());
  driver.allocations.erase(address);
  return driver.memory.Free(address);
}

absl::Status CheckLocation(Driver& driver, const CUmemLocation& location) {
  RETURN_IF_ERROR(Require(location.type == CU_MEM_LOCATION_TYPE_DEVICE,
                          "the location must be a device"));
  return driver.FindDevice(location.id).status();
}

absl::Status CheckProperties(Driver& driver, const CUmemAllocationProp* prop) {
  RETURN_IF_ERROR(
      Require(prop != nullptr && prop->type == CU_MEM_ALLOCATION_TYPE_PINNED,
              "the allocation type must be CU_MEM_ALLOCATION_TYPE_PINNED"));
  return CheckLocation(driver, prop->location);
}

}  // namespace

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    const uint64_t limit = driver.settings.memory_limit;
    RETURN_IF_ERROR(Give(total, limit + kDriverBytes));
    return Give(free, limit - driver.memory.BytesInUse(context.device()));
  });
}

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    return AllocateOnDevice(driver, context, dptr, bytesize);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* dptr, size_t bytesize, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    return AllocateOnDevice(driver, stream.context(), dptr, bytesize);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* dptr, size_t bytesize, unsigned flags) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    RETURN_IF_ERROR(
        Require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
                "unknown flags"));
    RETURN_IF_ERROR(Give(dptr, 0));
    ASSIGN_OR_RETURN(
        *dptr, AllocateOnHost(driver, context, bytesize, /*pinned=*/false));
    return absl::OkStatus();
  });
}

CUresult cuMemAllocHost(void** pp, size_t bytesize) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    RETURN_IF_ERROR(Give(pp, nullptr));
    ASSIGN_OR_RETURN(
        const CUdeviceptr address,
        AllocateOnHost(driver, context, bytesize, /*pinned=*/true));
    return Give(pp, reinterpret_cast<void*>(address));
  });
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    return Free(driver, dptr, /*pinned=*/false);
  });
}

CUresult cuMemFreeHost(void* p) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    return Free(driver, reinterpret_cast<CUdeviceptr>(p),
                /*pinned=*/true);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    RETURN_IF_ERROR(CheckAllocated(driver, dptr, /*pinned=*/false));
    driver.allocations.erase(dptr);
    stream.context().Enqueue(
        stream, [&driver, dptr] { driver.memory.Free(dptr).IgnoreError(); });
    return absl::OkStatus();
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* pbase, size_t* psize,
                              CUdeviceptr dptr) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    const Region* region = driver.memory.FindRegion(dptr);
    if (region == nullptr || region->kind == RegionKind::kHeap) {
      return Error(CUDA_ERROR_NOT_FOUND);
    }
    if (pbase != nullptr) *pbase = region->address;
    if (psize != nullptr) *psize = region->size;
    return absl::OkStatus();
  });
}

// Managed memory is never moved, so the hint has nothing to do.
CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t /*count*/,
                            CUdevice /*dstDevice*/, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream&) {
    return Require(driver.memory.FindRegion(devPtr) != nullptr,
                   "the memory is not the driver's");
  });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute,
                               CUdeviceptr ptr) {
  unsigned type = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      attribute};
  void* answers[] = {&type, data};
  const CUresult result = cuPointerGetAttributes(2, attributes, answers, ptr);
  return result == CUDA_SUCCESS && type == 0 ? CUDA_ERROR_INVALID_VALUE
                                             : result;
}

// An address that it does not know is no error, and gets zeros.
CUresult cuPointerGetAttributes(unsigned int numAttributes,
                                CUpointer_attribute* attributes, void** data,
                                CUdeviceptr ptr) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(
        Require(attributes != nullptr && data != nullptr, "a pointer is null"));
    const Region* found = driver.memory.FindRegion(ptr);
    // Nobody has rights to code.
    const bool is_known =
        found != nullptr && found->kind != RegionKind::kHeap &&
        (found->kind != RegionKind::kModule || found->rights.readers != 0);
    const Region region = is_known ? *found : Region();
    const auto [begin, size] = region.kind == RegionKind::kMapping
                                   ? driver.memory.ReservationOf(region)
                                   : std::pair(region.address, region.size);
    const auto answer = [&](CUpointer_attribute attribute, void* out) {
      switch (attribute) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
          if (!is_known) return Give(static_cast<unsigned*>(out), 0);
          return Give(static_cast<unsigned*>(out),
                      region.kind == RegionKind::kHost ? CU_MEMORYTYPE_HOST
                                                       : CU_MEMORYTYPE_DEVICE);
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: {
          const auto allocation = driver.allocations.find(region.address);
          return Give(static_cast<unsigned*>(out),
                      region.kind == RegionKind::kHost &&
                          allocation != driver.allocations.end() &&
                          !allocation->second.pinned);
        }
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
          return Give(static_cast<CUdeviceptr*>(out), begin);
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
          return Give(static_cast<size_t*>(out), size);
        case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
          return Give(static_cast<CUdeviceptr*>(out), region.address);
        case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
          return Give(static_cast<size_t*>(out), region.size);
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
          // Only its own device can reach it, unless the program has shared it.
          return Give(static_cast<int*>(out),
                      region.rights.readers == 0
                          ? -2
                          : std::countr_zero(region.rights.readers));
        default:
          return absl::InvalidArgumentError(
              "the simulator lacks that attribute");
      }
    };
    for (unsigned i = 0; i < numAttributes; ++i)
      RETURN_IF_ERROR(answer(attributes[i], data[i]));
    return absl::OkStatus();
  });
}

CUresult cuMemGetAllocationGranularity(
    size_t* granularity, const CUmemAllocationProp* prop,
    CUmemAllocationGranularity_flags option) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(CheckProperties(driver, prop));
    RETURN_IF_ERROR(Require(option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED,
                            "unknown option"));
    return Give(granularity, driver.memory.granule());
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* ptr, size_t size, size_t alignment,
                             CUdeviceptr addr, unsigned long long flags) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(Require(flags == 0, "the flags must be 0"));
    RETURN_IF_ERROR(Give(ptr, 0));
    // A real driver cuts a small reservation from addresses that it holds.
    constexpr size_t kSmallestWithHint = 512 << 20;
    constexpr uint64_t kHintAlignment = 32 << 20;
    const uint64_t wanted =
        size < kSmallestWithHint ? 0 : AlignUp(addr, kHintAlignment);
    ASSIGN_OR_RETURN(*ptr, driver.memory.Reserve(size, alignment, wanted));
    return absl::OkStatus();
  });
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  return Call(__func__, [&](Driver& driver) {
    return driver.memory.Unreserve(ptr, size);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp* prop,
                     unsigned long long flags) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(Require(flags == 0, "the flags must be 0"));
    RETURN_IF_ERROR(CheckProperties(driver, prop));
    RETURN_IF_ERROR(Give(handle, 0));
    ASSIGN_OR_RETURN(PhysicalMemory physical,
                     driver.memory.CreatePhysical(prop->location.id, size));
    return Give(handle, driver.physical.Add(std::move(physical)));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return Call(__func__, [&](Driver& driver) {
    return Require(driver.physical.objects.erase(handle) == 1,
                   "the handle is not a live physical allocation");
  });
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(
        Require(offset == 0 && flags == 0, "the offset and flags must be 0"));
    ASSIGN_OR_RETURN(const PhysicalMemory* physical,
                     driver.physical.Find(handle));
    return driver.memory.Map(ptr, size, *physical);
  });
}

// Unlike cuMemFree, it does not wait for work that uses the memory.
CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  return Call(__func__,
              [&](Driver& driver) { return driver.memory.Unmap(ptr, size); });
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size,
                        const CUmemAccessDesc* desc, size_t count) {
  return Call(__func__, [&](Driver& driver) {
    const Region* region = driver.memory.FindRegion(ptr);
    RETURN_IF_ERROR(Require(region && region->kind == RegionKind::kMapping,
                            "the range must be mapped"));
    RETURN_IF_ERROR(Require(desc && count > 0, "no access is given"));
    for (const CUmemAccessDesc& access : std::span(desc, count)) {
      RETURN_IF_ERROR(CheckLocation(driver, access.location));
      const bool write = access.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
      const bool read = write || access.flags == CU_MEM_ACCESS_FLAGS_PROT_READ;
      RETURN_IF_ERROR(Require(read || access.flags == 0, "unknown flags"));
      RETURN_IF_ERROR(
          driver.memory.SetAccess(ptr, size, access.location.id, read, write));
    }
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace omprr::sim::cuda
