// Devices and their primary contexts.

#include <cstdio>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sim/cuda/device_limits.h"
#include "sim/cuda/entry.h"
#include "sim/cuda/ptx/code.h"

namespace omprr::sim::cuda {
namespace {

// Whatever is not listed is a feature that the simulated device lacks.
int AttributeOf(const Driver& driver, CUdevice device,
                CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return driver.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return driver.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return ptx::kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return kMultiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return kMaxThreadsPerMultiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return kMaxThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return kMaxBlock[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return kMaxGrid[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kDefaultSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return kMaxSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
      return kRegistersPerBlock;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
      return 64 << 10;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
      return 1'000'000;  // In kHz.
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
      return device;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
      return driver.settings.host_access;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
      return 1;
    default:
      return 0;
  }
}

CUresult CallOnDevice(std::string_view function, CUdevice ordinal,
                      absl::FunctionRef<absl::Status(Driver&, Device&)> body) {
  return Call(function, [&](Driver& driver) {
    ASSIGN_OR_RETURN(Device* const device, driver.FindDevice(ordinal));
    return body(driver, *device);
  });
}

absl::Status PushContext(Driver& driver, CUcontext context) {
  ContextStack& stack = driver.context_stack();
  if (stack.depth == stack.contexts.size()) {
    return Error(CUDA_ERROR_OUT_OF_MEMORY, "the context stack is full");
  }
  stack.contexts[stack.depth++] = context;
  return absl::OkStatus();
}

absl::Status UnsupportedLimit(CUlimit limit) {
  return Error(CUDA_ERROR_UNSUPPORTED_LIMIT,
               absl::StrCat("limit ", limit, " is not simulated"));
}

}  // namespace

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuDeviceGetCount(int* count) {
  return Call(__func__, [&](Driver& driver) {
    return Give(count, driver.devices.size());
  });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return CallOnDevice(__func__, ordinal,
                      [&](Driver&, Device&) { return Give(device, ordinal); });
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device&) {
    RETURN_IF_ERROR(Require(name && len > 0, "the name needs a buffer"));
    std::snprintf(name, len, "omprr simulated sm_%d", driver.architecture);
    return absl::OkStatus();
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver&, Device&) {
    CUuuid value = {"omprr-simulated"};
    value.bytes[sizeof(value.bytes) - 1] = dev;
    return Give(uuid, value);
  });
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib,
                              CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device&) {
    if (attrib < 1 || attrib >= CU_DEVICE_ATTRIBUTE_MAX) {
      return Error(CUDA_ERROR_INVALID_VALUE);
    }
    return Give(pi, AttributeOf(driver, dev, attrib));
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device&) {
    return Give(bytes, driver.settings.memory_limit + kDriverBytes);
  });
}

CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice dev,
                               CUdevice peerDev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device&) {
    RETURN_IF_ERROR(driver.FindDevice(peerDev).status());
    return Give(canAccessPeer, 0);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned /*Flags*/) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    RETURN_IF_ERROR(driver.FindContext(peerContext).status());
    return Error(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device& device) {
    RETURN_IF_ERROR(device.health);
    RETURN_IF_ERROR(Give(pctx, Driver::HandleOfContext(dev)));
    if (device.retain_count++ == 0) {
      device.context = std::make_unique<Context>(driver.memory, dev,
                                                 driver.settings.eager_streams);
    }
    return absl::OkStatus();
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return CallOnDevice(__func__, dev, [&](Driver& driver, Device& device) {
    if (device.retain_count == 0) {
      return Error(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    }
    if (--device.retain_count == 0) driver.DestroyContext(device);
    return absl::OkStatus();
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned* flags,
                                    int* active) {
  return CallOnDevice(__func__, dev, [&](Driver&, Device& device) {
    RETURN_IF_ERROR(Give(flags, device.flags));
    return Give(active, device.context != nullptr);
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags) {
  return CallOnDevice(__func__, dev, [&](Driver&, Device& device) {
    RETURN_IF_ERROR(Require(flags <= CU_CTX_FLAGS_MASK, "unknown flags"));
    device.flags = flags;
    return absl::OkStatus();
  });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return Call(__func__, [&](Driver& driver) {
    if (ctx != nullptr) RETURN_IF_ERROR(driver.FindContext(ctx).status());
    if (size_t& depth = driver.context_stack().depth; depth > 0) --depth;
    return ctx != nullptr ? PushContext(driver, ctx) : absl::OkStatus();
  });
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return Call(__func__, [&](Driver& driver) {
    return Give(pctx, driver.CurrentHandle());
  });
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return Call(__func__, [&](Driver& driver) {
    RETURN_IF_ERROR(driver.FindContext(ctx).status());
    return PushContext(driver, ctx);
  });
}

CUresult cuCtxPopCurrent(CUcontext* pctx) {
  return Call(__func__, [&](Driver& driver) {
    if (driver.CurrentHandle() == nullptr) {
      return Error(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    }
    if (pctx != nullptr) *pctx = driver.CurrentHandle();
    --driver.context_stack().depth;
    return absl::OkStatus();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return CallInContext(__func__, [&](Driver&, Context& context) {
    return Give(device, context.device());
  });
}

CUresult cuCtxSynchronize() {
  return CallInContext(__func__, [](Driver&, Context& context) {
    return context.SynchronizeAll();
  });
}

CUresult cuCtxGetLimit(size_t* pvalue, CUlimit limit) {
  return CallInContext(__func__, [&](Driver&, Context& context) {
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) {
      return Give(pvalue, context.heap().limit());
    }
    if (!context.limits().contains(limit)) return UnsupportedLimit(limit);
    return Give(pvalue, context.limits()[limit]);
  });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return CallInContext(__func__, [&](Driver&, Context& context) {
    RETURN_IF_ERROR(context.SynchronizeAll());
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) {
      RETURN_IF_ERROR(Require(!context.heap().was_used(),
                              "the heap size is fixed once malloc has run"));
      context.heap().set_limit(value);
      return absl::OkStatus();
    }
    if (!context.limits().contains(limit)) return UnsupportedLimit(limit);
    RETURN_IF_ERROR(
        Require(limit != CU_LIMIT_STACK_SIZE || value <= ptx::kMaxStackBytes,
                "a thread's stack is at most 512 KiB"));
    context.limits()[limit] = value;
    return absl::OkStatus();
  });
}

}  // extern "C"
}  // namespace omprr::sim::cuda
