// Copies and fills.

#include <bit>
#include <functional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/cuda/entry.h"

namespace omprr::sim::cuda {
namespace {

using Bytes = std::vector<std::byte>;

// Checks one side of a copy, and returns the device on whose behalf to make it:
// any that may, since addresses are unified.
absl::StatusOr<int> CheckDeviceRange(const Driver& driver, CUdeviceptr address,
                                     size_t size, Access access) {
  int device = 0;
  if (const Region* region = driver.memory.FindRegion(address)) {
    RETURN_IF_ERROR(Require(region->kind != RegionKind::kHeap,
                            "the host cannot copy a kernel's malloc memory"));
    const Rights rights = region->rights;
    const uint32_t allowed =
        access == Access::kRead ? rights.readers : rights.writers;
    if (allowed != 0) device = std::countr_zero(allowed);
  }
  RETURN_IF_ERROR(driver.memory.Check(device, address, size, access));
  return device;
}

// Returns whether the memory is pageable.
absl::StatusOr<bool> CheckHostPointer(const Driver& driver,
                                      const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  RETURN_IF_ERROR(
      Require(pointer != nullptr && !driver.memory.IsDeviceAddress(address),
              "the host pointer is null or a device address"));
  return driver.memory.FindRegion(address) == nullptr;
}

// The ranges were valid when queued, but may have been unmapped since.
void EnqueueCopy(Stream& stream, std::function<absl::Status()> copy) {
  Context& context = stream.context();
  context.Enqueue(stream, [&context, copy = std::move(copy)] {
    if (const absl::Status status = copy(); !status.ok()) {
      context.Fault(CUDA_ERROR_ILLEGAL_ADDRESS,
                    absl::StrCat("a queued copy failed: ", status.message()));
    }
  });
}

enum class When : uint8_t { kNow, kQueued };

absl::Status CopyToDevice(Driver& driver, Stream& stream, CUdeviceptr to,
                          const void* from, size_t size, When when) {
  if (size == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int device,
                   CheckDeviceRange(driver, to, size, Access::kWrite));
  ASSIGN_OR_RETURN(const bool pageable, CheckHostPointer(driver, from));
  driver.traffic.CopiedToDevice(size);
  const std::span source(static_cast<const std::byte*>(from), size);
  if (when == When::kQueued && pageable) {
    // The driver stages pageable memory before it returns, and callers rely on
    // that. An earlier copy in the stream may be what fills it.
    Stream::Point{stream.shared_from_this(), stream.last_pageable_write}
        .Reach();
    EnqueueCopy(stream, [&driver, device, to,
                         staged = Bytes(source.begin(), source.end())] {
      return driver.memory.Write(device, to, staged);
    });
  } else {
    EnqueueCopy(stream, [&driver, device, to, source] {
      return driver.memory.Write(device, to, source);
    });
  }
  return when == When::kNow ? stream.context().Synchronize(stream)
                            : absl::OkStatus();
}

absl::Status CopyToHost(Driver& driver, Stream& stream, void* to,
                        CUdeviceptr from, size_t size, When when) {
  if (size == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int device,
                   CheckDeviceRange(driver, from, size, Access::kRead));
  ASSIGN_OR_RETURN(const bool pageable, CheckHostPointer(driver, to));
  driver.traffic.CopiedToHost(size);
  EnqueueCopy(stream, [&driver, device, to, from, size] {
    return driver.memory.Read(device, from,
                              {static_cast<std::byte*>(to), size});
  });
  if (pageable) stream.last_pageable_write = stream.End().count;
  return when == When::kNow ? stream.context().Synchronize(stream)
                            : absl::OkStatus();
}

absl::Status CopyOnDevice(Driver& driver, Stream& stream, CUdeviceptr to,
                          CUdeviceptr from, size_t size) {
  ASSIGN_OR_RETURN(const int writer,
                   CheckDeviceRange(driver, to, size, Access::kWrite));
  ASSIGN_OR_RETURN(const int reader,
                   CheckDeviceRange(driver, from, size, Access::kRead));
  EnqueueCopy(stream, [=, &driver] {
    Bytes bytes(size);
    RETURN_IF_ERROR(driver.memory.Read(reader, from, bytes));
    return driver.memory.Write(writer, to, bytes);
  });
  return absl::OkStatus();
}

// Even the forms without a stream return before the fill is done.
template <typename T>
CUresult Fill(std::string_view function, CUstream handle, CUdeviceptr to,
              T value, size_t width, size_t height = 1, size_t pitch = 0) {
  return CallOnStream(function, handle, [&](Driver& driver, Stream& stream) {
    RETURN_IF_ERROR(Require((to | pitch) % sizeof(T) == 0,
                            "the address or pitch is misaligned"));
    RETURN_IF_ERROR(Require(width <= SIZE_MAX / sizeof(T) &&
                                (height < 2 || width * sizeof(T) <= pitch),
                            "the rows are too wide"));
    int device = 0;
    for (size_t row = 0; row < height; ++row) {
      ASSIGN_OR_RETURN(
          device, CheckDeviceRange(driver, to + row * pitch, width * sizeof(T),
                                   Access::kWrite));
    }
    EnqueueCopy(stream, [=, &driver] {
      const std::vector<T> values(width, value);
      for (size_t row = 0; row < height; ++row) {
        RETURN_IF_ERROR(driver.memory.Write(device, to + row * pitch,
                                            std::as_bytes(std::span(values))));
      }
      return absl::OkStatus();
    });
    return absl::OkStatus();
  });
}

}  // namespace

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost,
                      size_t ByteCount) {
  return CallOnStream(__func__, nullptr, [&](Driver& driver, Stream& stream) {
    return CopyToDevice(driver, stream, dstDevice, srcHost, ByteCount,
                        When::kNow);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost,
                           size_t ByteCount, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    return CopyToDevice(driver, stream, dstDevice, srcHost, ByteCount,
                        When::kQueued);
  });
}

CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return CallOnStream(__func__, nullptr, [&](Driver& driver, Stream& stream) {
    return CopyToHost(driver, stream, dstHost, srcDevice, ByteCount,
                      When::kNow);
  });
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice,
                           size_t ByteCount, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    return CopyToHost(driver, stream, dstHost, srcDevice, ByteCount,
                      When::kQueued);
  });
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice,
                      size_t ByteCount) {
  return CallOnStream(__func__, nullptr, [&](Driver& driver, Stream& stream) {
    return CopyOnDevice(driver, stream, dstDevice, srcDevice, ByteCount);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice,
                           size_t ByteCount, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    return CopyOnDevice(driver, stream, dstDevice, srcDevice, ByteCount);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext,
                           CUdeviceptr srcDevice, CUcontext srcContext,
                           size_t ByteCount, CUstream hStream) {
  return CallOnStream(__func__, hStream, [&](Driver& driver, Stream& stream) {
    RETURN_IF_ERROR(driver.FindContext(dstContext).status());
    RETURN_IF_ERROR(driver.FindContext(srcContext).status());
    return CopyOnDevice(driver, stream, dstDevice, srcDevice, ByteCount);
  });
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, uint8_t uc, size_t N) {
  return Fill(__func__, nullptr, dstDevice, uc, N);
}

CUresult cuMemsetD32(CUdeviceptr dstDevice, uint32_t ui, size_t N) {
  return Fill(__func__, nullptr, dstDevice, ui, N);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, uint8_t uc, size_t N,
                         CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, uc, N);
}

CUresult cuMemsetD16Async(CUdeviceptr dstDevice, uint16_t us, size_t N,
                          CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, us, N);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, uint32_t ui, size_t N,
                          CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, ui, N);
}

CUresult cuMemsetD2D8Async(CUdeviceptr dstDevice, size_t dstPitch, uint8_t uc,
                           size_t Width, size_t Height, CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, uc, Width, Height, dstPitch);
}

CUresult cuMemsetD2D16Async(CUdeviceptr dstDevice, size_t dstPitch, uint16_t us,
                            size_t Width, size_t Height, CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, us, Width, Height, dstPitch);
}

CUresult cuMemsetD2D32Async(CUdeviceptr dstDevice, size_t dstPitch, uint32_t ui,
                            size_t Width, size_t Height, CUstream hStream) {
  return Fill(__func__, hStream, dstDevice, ui, Width, Height, dstPitch);
}

}  // extern "C"
}  // namespace omprr::sim::cuda
