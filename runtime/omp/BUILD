load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//fuzz:__pkg__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

cc_library(
    name = "abi",
    hdrs = ["abi.h"],
)

cc_library(
    name = "entries",
    srcs = ["entries.cc"],
    hdrs = ["entries.h"],
    deps = ["//base"],
)

cc_library(
    name = "geometry",
    srcs = ["geometry.cc"],
    hdrs = ["geometry.h"],
    deps = [
        "//base",
        "//formats/capture:capture_proto",
        "//formats/image:images",
        "//runtime:backends",
    ],
)

cc_library(
    name = "program",
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    deps = [
        ":abi",
        ":geometry",
        "//base",
        "//runtime:backends",
        "//runtime:device",
    ],
)

cc_test(
    name = "omp_test",
    size = "small",
    srcs = [
        "entries_test.cc",
        "geometry_test.cc",
    ],
    deps = [
        ":entries",
        ":geometry",
        "//base:status_matchers",
    ],
)
