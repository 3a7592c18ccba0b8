#include "runtime/cuda/fixed_memory.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace omprr::cuda {

absl::Status FixedMemory::Open(CUdevice device, int index) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location = {CU_MEM_LOCATION_TYPE_DEVICE, index};
  int supported = 0;
  RETURN_IF_ERROR(CUDA_CALL(
      driver_, cuDeviceGetAttribute, &supported,
      CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device));
  is_supported_ =
      supported != 0 && driver_.cuMemGetAllocationGranularity(
                            &granule_, &properties_,
                            CU_MEM_ALLOC_GRANULARITY_MINIMUM) == CUDA_SUCCESS;
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Buffer>> FixedMemory::Allocate(
    MemoryRange range) {
  if (!is_supported_)
    return absl::UnavailableError(
        "the device has no virtual memory management");
  RETURN_IF_ERROR(context_.Use());
  auto buffer = std::make_unique<DriverBuffer>();
  const absl::Status status =
      ForEachPart(range, [&](uint64_t at, uint64_t size) {
        return Map({range.address + at, size}, buffer->cleanup);
      });
  // Whatever went wrong here, ordinary memory may still be had.
  if (!status.ok()) return absl::UnavailableError(status.message());
  buffer->start = range.address;
  return buffer;
}

absl::Status FixedMemory::Reserve(uint64_t tile) {
  if (tiles_.contains(tile)) return absl::OkStatus();
  CUdeviceptr granted = 0;
  RETURN_IF_ERROR(
      CUDA_CALL(driver_, cuMemAddressReserve, &granted, kTile, 0, tile, 0));
  if (granted != tile) {
    driver_.cuMemAddressFree(granted, kTile);
    return absl::UnavailableError(
        absl::StrCat("address ", HexAddress(tile), " was not granted"));
  }
  context_.OnCleanup(cleanup_,
                     [=](const Driver& d) { d.cuMemAddressFree(tile, kTile); });
  tiles_.insert(tile);
  return absl::OkStatus();
}

absl::Status FixedMemory::Map(MemoryRange part, CleanupStack& cleanup) {
  RETURN_IF_ERROR(Reserve(RoundDown(part.address, kTile)));
  CUmemGenericAllocationHandle memory = 0;
  RETURN_IF_ERROR(
      CUDA_CALL(driver_, cuMemCreate, &memory, part.size, &properties_, 0));
  context_.OnCleanup(cleanup, [=](const Driver& d) { d.cuMemRelease(memory); });
  RETURN_IF_ERROR(
      CUDA_CALL(driver_, cuMemMap, part.address, part.size, 0, memory, 0));
  context_.OnCleanup(cleanup, [=](const Driver& d) {
    d.cuCtxSynchronize();  // A copy may still be on its way there.
    d.cuMemUnmap(part.address, part.size);
  });
  const CUmemAccessDesc access = {properties_.location,
                                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  return CUDA_CALL(driver_, cuMemSetAccess, part.address, part.size, &access,
                   1);
}

}  // namespace omprr::cuda
