load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//fuzz:__pkg__",
    "//sim:__subpackages__",
])

cc_library(
    name = "device_memory",
    srcs = [
        "device_memory.cc",
        "host_pages.cc",
    ],
    hdrs = [
        "device_memory.h",
        "host_pages.h",
    ],
    deps = [
        "//base:status_macros",
        "//third_party:abseil",
        "//third_party:xxhash",
    ],
)

cc_library(
    name = "fault_injector",
    srcs = ["fault_injector.cc"],
    hdrs = ["fault_injector.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "ieee",
    srcs = ["ieee.cc"],
    hdrs = ["ieee.h"],
    copts = ["-frounding-math"],
)

cc_library(
    name = "launch_log",
    srcs = ["launch_log.cc"],
    hdrs = ["launch_log.h"],
    deps = [
        ":device_memory",
        "//third_party:abseil",
        "//third_party:json",
    ],
)

cc_library(
    name = "traffic",
    srcs = ["traffic.cc"],
    hdrs = ["traffic.h"],
    deps = ["//base"],
)

cc_library(
    name = "schedule",
    srcs = ["schedule.cc"],
    hdrs = ["schedule.h"],
)

cc_library(
    name = "settings",
    srcs = ["settings.cc"],
    hdrs = ["settings.h"],
    deps = [
        "//base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "variation",
    srcs = ["variation.cc"],
    hdrs = ["variation.h"],
    deps = ["//third_party:abseil"],
)

cc_test(
    name = "controls_test",
    size = "small",
    srcs = ["controls_test.cc"],
    deps = [
        ":fault_injector",
        ":launch_log",
        ":schedule",
        ":settings",
        "//third_party:gtest",
    ],
)

cc_test(
    name = "device_memory_test",
    size = "small",
    srcs = ["device_memory_test.cc"],
    deps = [
        ":device_memory",
        "//third_party:gtest",
    ],
)

cc_test(
    name = "ieee_test",
    size = "small",
    srcs = ["ieee_test.cc"],
    deps = [
        ":ieee",
        "//third_party:gtest",
    ],
)

cc_test(
    name = "variation_test",
    size = "small",
    srcs = ["variation_test.cc"],
    deps = [
        ":variation",
        "//third_party:gtest",
    ],
)
