load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_visibility = [
    "//ci:__subpackages__",
    "//cli:__subpackages__",
    "//fuzz:__pkg__",
    "//packaging:__pkg__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

exports_files(["plugin.map"])

cc_library(
    name = "backends",
    srcs = ["backends.cc"],
    hdrs = ["backends.h"],
)

cc_test(
    name = "backends_test",
    size = "small",
    srcs = ["backends_test.cc"],
    deps = [
        ":backends",
        "//base:status_matchers",
    ],
)

cc_library(
    name = "device",
    hdrs = ["device.h"],
    deps = [
        "//formats/capture:capture_proto",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "plugin_loader",
    srcs = ["plugin_loader.cc"],
    hdrs = ["plugin_loader.h"],
    deps = [
        ":backends",
        ":device",
    ],
)

cc_library(
    name = "driver_library",
    srcs = ["driver_library.cc"],
    hdrs = [
        "cleanup_stack.h",
        "driver_library.h",
    ],
    deps = [":device"],
)

cc_library(
    name = "posix_regex",
    srcs = [
        "posix_regex.cc",
        "regex_translation.cc",
        "regex_translation.h",
    ],
    hdrs = ["posix_regex.h"],
    deps = [
        "//base",
        "//third_party:re2",
    ],
)

cc_test(
    name = "posix_regex_test",
    size = "small",
    srcs = ["posix_regex_test.cc"],
    deps = [
        ":posix_regex",
        "//base:status_matchers",
    ],
)

cc_library(
    name = "selection",
    srcs = [
        "device_selector.cc",
        "kernel_filter.cc",
    ],
    hdrs = [
        "device_selector.h",
        "kernel_filter.h",
    ],
    deps = [
        ":backends",
        ":plugin_loader",
        ":posix_regex",
        "//base",
        "//formats/image:images",
    ],
)

cc_library(
    name = "image_choice",
    srcs = ["image_choice.cc"],
    hdrs = ["image_choice.h"],
    deps = [
        ":backends",
        "//formats/capture:capture_proto",
        "//formats/image:images",
    ],
)

cc_test(
    name = "selection_test",
    size = "small",
    srcs = [
        "kernel_filter_test.cc",
        "selection_test.cc",
    ],
    deps = [
        ":image_choice",
        ":selection",
        "//base:status_matchers",
    ],
)

[
    omp_program(
        name = "conformance_kernels_" + target,
        testonly = True,
        srcs = ["conformance_kernels.c"],
        targets = [target],
    )
    for target in [
        "host",
        "sm_90",
        "gfx90a",
    ]
]

cc_library(
    name = "conformance_suite",
    testonly = True,
    srcs = ["conformance_suite.cc"],
    deps = [
        ":image_choice",
        ":plugin_loader",
        "//base",
        "//base:status_matchers",
        "//formats/image:images",
        "//runtime/omp:program",
    ],
    alwayslink = True,
)

cc_library(
    name = "simulated_gpus",
    srcs = ["simulated_gpus.cc"],
    hdrs = ["simulated_gpus.h"],
    deps = [
        ":backends",
        ":image_choice",
    ],
)

cc_test(
    name = "simulated_gpus_test",
    size = "small",
    srcs = ["simulated_gpus_test.cc"],
    deps = [
        ":simulated_gpus",
        "//third_party:gtest",
    ],
)
