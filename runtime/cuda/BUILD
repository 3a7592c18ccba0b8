load("@rules_cc//cc:defs.bzl", "cc_library")
load("//runtime:plugin.bzl", "conformance_test", "device_plugin")

cc_library(
    name = "plugin",
    srcs = [
        "context.h",
        "cuda_plugin.cc",
        "driver.cc",
        "driver.h",
        "fixed_memory.cc",
        "fixed_memory.h",
    ],
    deps = [
        "//base",
        "//formats/image:argument_sizes",
        "//formats/image:elf_file",
        "//runtime:device",
        "//runtime:driver_library",
        "//third_party:cuda_headers",
    ],
    alwayslink = True,
)

device_plugin(
    name = "cuda",
    deps = [":plugin"],
)

conformance_test(
    name = "conformance_test",
    backend = "cuda",
    driver_calls = [
        "cuCtxSetCurrent",
        "cuCtxSynchronize",
        "cuDeviceGet",
        "cuDeviceGetAttribute",
        "cuDeviceGetCount",
        "cuDevicePrimaryCtxRetain",
        "cuEventCreate",
        "cuEventElapsedTime",
        "cuEventRecord",
        "cuInit",
        "cuLaunchKernel",
        "cuMemAddressReserve",
        "cuMemAlloc",
        "cuMemCreate",
        "cuMemMap",
        "cuMemSetAccess",
        "cuMemcpyDtoH",
        "cuMemcpyHtoD",
        "cuModuleGetFunction",
        "cuModuleGetGlobal",
        "cuModuleLoadData",
    ],
    target = "sm_90",
)
