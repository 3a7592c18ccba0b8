load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "reruns",
    srcs = [
        "arithmetic.cc",
        "blind_spots.cc",
        "derived_launch.cc",
        "failure.cc",
        "host_memory.cc",
        "perturbation.cc",
        "reruns.cc",
        "rig.cc",
    ],
    hdrs = [
        "arithmetic.h",
        "blind_spots.h",
        "derived_launch.h",
        "failure.h",
        "host_memory.h",
        "perturbation.h",
        "reruns.h",
        "rig.h",
    ],
    deps = [
        "//replayer/plan:planner",
        "//replayer/run:device_runner",
        "//replayer/run:worker",
        "//replayer/verdict",
    ],
)

cc_library(
    name = "hints",
    srcs = ["hints.cc"],
    hdrs = ["hints.h"],
    deps = ["//replayer/verdict"],
)

cc_library(
    name = "headlines",
    srcs = ["headlines.cc"],
    hdrs = ["headlines.h"],
    deps = [
        "//replayer/plan:recorded_launch",
        "//replayer/report:names",
        "//replayer/report:report_proto",
    ],
)

cc_test(
    name = "reruns_test",
    size = "small",
    srcs = [
        "perturbation_test.cc",
        "reruns_test.cc",
    ],
    deps = [
        ":reruns",
        "//base:status_matchers",
    ],
)
