load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "replayer",
    srcs = [
        "explainer.cc",
        "machine.cc",
        "replay.cc",
        "result_file.cc",
        "session.cc",
    ],
    hdrs = [
        "explainer.h",
        "machine.h",
        "replay.h",
        "result_file.h",
        "session.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//replayer/tools:__pkg__",
    ],
    deps = [
        ":job_count",
        "//base:ordered_jobs",
        "//base:progress",
        "//replayer/explain:headlines",
        "//replayer/explain:hints",
        "//replayer/explain:reruns",
        "//replayer/explain/causes",
        "//replayer/explain/checks",
        "//replayer/plan:launch_selection",
        "//replayer/plan:planner",
        "//replayer/report",
        "//replayer/report:history",
        "//replayer/run:in_process_worker",
        "//replayer/verdict",
        "//runtime:simulated_gpus",
        "//runtime/survey:device_hashing",
    ],
)

cc_library(
    name = "job_count",
    srcs = ["job_count.cc"],
    hdrs = ["job_count.h"],
    deps = ["//base"],
)

cc_test(
    name = "job_count_test",
    size = "small",
    srcs = ["job_count_test.cc"],
    deps = [
        ":job_count",
        "//third_party:gtest",
    ],
)
