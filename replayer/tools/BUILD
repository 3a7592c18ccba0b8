load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "sweep",
    srcs = ["sweep.cc"],
    hdrs = ["sweep.h"],
    visibility = [
        "//cli:__pkg__",
        "//fuzz:__pkg__",
    ],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "tune",
    srcs = [
        "ranking.cc",
        "tune.cc",
    ],
    hdrs = [
        "ranking.h",
        "tune.h",
    ],
    visibility = ["//cli:__pkg__"],
    deps = [
        ":sweep",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer",
        "//replayer/plan:launch_selection",
        "//runtime/omp:geometry",
    ],
)

cc_test(
    name = "tune_test",
    size = "small",
    srcs = ["tune_test.cc"],
    deps = [
        ":tune",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "extract",
    srcs = ["extract.cc"],
    hdrs = ["extract.h"],
    deps = [
        "//base",
        "//formats/capture",
        "//replayer/plan:launch_selection",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        "//base",
        "//formats/image:debug_info",
    ],
)

cc_library(
    name = "dump",
    srcs = ["dump.cc"],
    hdrs = ["dump.h"],
    deps = [
        ":npy",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer/plan:launch_selection",
        "//replayer/plan:recorded_launch",
        "//replayer/verdict:policy",
    ],
)

cc_test(
    name = "npy_test",
    size = "small",
    srcs = ["npy_test.cc"],
    deps = [
        ":npy",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "flags",
    srcs = ["flags.cc"],
    hdrs = ["flags.h"],
    deps = [
        ":user_compiler",
        "//base",
        "//runtime:backends",
    ],
)

cc_library(
    name = "user_compiler",
    srcs = ["user_compiler.cc"],
    hdrs = ["user_compiler.h"],
    deps = [
        "//base",
        "//base:toolchain",
        "//replayer/plan/code:workshop",
        "//third_party:re2",
    ],
)

cc_library(
    name = "doctor",
    srcs = ["doctor.cc"],
    hdrs = ["doctor.h"],
    deps = [
        ":flags",
        ":user_compiler",
        "//base",
        "//replayer/plan/code:workshop",
        "//runtime:backends",
        "//runtime:plugin_loader",
    ],
)

cc_test(
    name = "flags_test",
    size = "small",
    srcs = ["flags_test.cc"],
    deps = [
        ":flags",
        "//base:status_matchers",
    ],
)
