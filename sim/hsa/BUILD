load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

package(default_visibility = ["//sim/hsa:__subpackages__"])

cc_library(
    name = "system",
    srcs = [
        "errors.cc",
        "system.cc",
    ],
    hdrs = [
        "errors.h",
        "handle_table.h",
        "system.h",
    ],
    deps = [
        "//base:status_macros",
        "//sim/core:settings",
        "//third_party:abseil",
        "//third_party:hsa_headers",
    ],
)

cc_library(
    name = "code_object",
    srcs = [
        "code_object.cc",
        "kernel_metadata.cc",
    ],
    hdrs = [
        "code_object.h",
        "kernel_metadata.h",
    ],
    visibility = [
        "//fuzz:__pkg__",
        "//sim/hsa:__subpackages__",
    ],
    deps = [
        ":system",
        "//base:status_macros",
        "//base/json:limits",
        "//third_party:abseil",
        "//third_party:json",
        "//third_party:libelf",
    ],
)

cc_library(
    name = "loader",
    srcs = ["loader.cc"],
    hdrs = ["loader.h"],
    deps = [
        ":code_object",
        ":system",
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/hsa/isa:launch",
        "//sim/hsa/isa:program",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "engine",
    srcs = [
        "dispatch.cc",
        "engine.cc",
        "pools.cc",
        "queue.cc",
    ],
    hdrs = [
        "dispatch.h",
        "engine.h",
        "pools.h",
        "queue.h",
        "signal.h",
    ],
    deps = [
        ":loader",
        ":system",
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/core:launch_log",
        "//sim/core:traffic",
        "//sim/core:variation",
        "//sim/hsa/isa:launch",
        "//third_party:abseil",
        "//third_party:hsa_headers",
    ],
)

cc_library(
    name = "runtime",
    srcs = [
        "api_executable.cc",
        "api_memory.cc",
        "api_queue.cc",
        "api_signal.cc",
        "api_system.cc",
        "api_vmem.cc",
        "runtime.cc",
        "runtime.h",
    ],
    hdrs = ["simulator.h"],
    deps = [
        ":engine",
        ":loader",
        ":system",
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/core:fault_injector",
        "//sim/core:variation",
        "//third_party:abseil",
        "//third_party:hsa_headers",
    ],
    alwayslink = True,
)

cc_binary(
    name = "libhsa-runtime64.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libhsa-runtime64.so.1",
        "-Wl,-z,defs",
        # Its state lasts as long as the process does.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//:__subpackages__"],
    deps = [":runtime"],
)

genrule(
    name = "versioned_name",
    srcs = [":libhsa-runtime64.so"],
    outs = ["libhsa-runtime64.so.1"],
    cmd = "cp $< $@",
    visibility = ["//:__subpackages__"],
)
