load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

cc_library(
    name = "module",
    srcs = [
        "cubin.cc",
        "cubin_lines.cc",
        "errors.cc",
        "missing_ptx.cc",
        "missing_ptx.h",
        "module.cc",
    ],
    hdrs = [
        "cubin.h",
        "cubin_lines.h",
        "errors.h",
        "module.h",
    ],
    visibility = ["//fuzz:__pkg__"],
    deps = [
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/core/check:line_table",
        "//sim/cuda/ptx:machine",
        "//third_party:abseil",
        "//third_party:cuda_headers",
        "//third_party:libelf",
    ],
)

cc_library(
    name = "driver",
    srcs = [
        "api_copy.cc",
        "api_device.cc",
        "api_kernel.cc",
        "api_memory.cc",
        "api_stream.cc",
        "context.cc",
        "context.h",
        "device_limits.h",
        "driver.cc",
        "driver.h",
        "entry.cc",
        "entry.h",
        "stream.cc",
        "stream.h",
    ],
    hdrs = ["simulator.h"],
    linkopts = ["-ldl"],
    visibility = ["//sim/cuda:__subpackages__"],
    deps = [
        ":module",
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/core:fault_injector",
        "//sim/core:launch_log",
        "//sim/core:settings",
        "//sim/core:traffic",
        "//sim/core:variation",
        "//sim/cuda/ptx:machine",
        "//third_party:abseil",
        "//third_party:cuda_headers",
    ],
    alwayslink = True,
)

# For `data`, never for `deps`: the simulator is only ever loaded as a driver.
cc_binary(
    name = "libcuda.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libcuda.so.1",
        "-Wl,-z,defs",
        # Its state lasts as long as the process does.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//:__subpackages__"],
    deps = [":driver"],
)

genrule(
    name = "versioned_name",
    srcs = [":libcuda.so"],
    outs = ["libcuda.so.1"],
    cmd = "cp $< $@",
    visibility = ["//:__subpackages__"],
)
