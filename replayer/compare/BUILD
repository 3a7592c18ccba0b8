load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "comparison",
    hdrs = ["comparison.h"],
    deps = [
        "//formats/capture",
        "//replayer:replay_proto",
    ],
)

cc_library(
    name = "compare",
    srcs = [
        "compare.cc",
        "runs.cc",
    ],
    hdrs = [
        "compare.h",
        "runs.h",
    ],
    deps = [
        ":comparison",
        "//base:progress",
        "//replayer/explain:explanation",
        "//replayer/plan:planner",
        "//replayer/verdict:policy",
        "//runtime:plugin_loader",
    ],
)
