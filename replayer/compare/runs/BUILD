load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "runs",
    srcs = [
        "hash_comparer.cc",
        "hash_comparer.h",
        "hashed_run.cc",
        "hashed_run.h",
        "job_files.cc",
        "job_files.h",
        "run_pair.cc",
        "run_pair.h",
        "runs.cc",
    ],
    hdrs = ["runs.h"],
    visibility = [
        "//cli:__pkg__",
        "//fuzz:__pkg__",
    ],
    deps = [
        "//base:progress",
        "//replayer/compare",
        "//replayer/verdict",
    ],
)
