load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

proto_messages(
    name = "replay_proto",
    src = "replay.proto",
    imports = ["//formats/capture:capture.proto"],
    deps = ["//formats/capture:capture_proto"],
)

cc_library(
    name = "replayer",
    srcs = [
        "replay.cc",
        "result_file.cc",
        "result_file.h",
        "session.cc",
    ],
    hdrs = [
        "replay.h",
        "session.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//replayer/tools:__pkg__",
    ],
    deps = [
        ":replay_proto",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer/explain:explanation",
        "//replayer/explain:judge",
        "//replayer/plan:launch_selection",
        "//replayer/plan:planner",
        "//replayer/run:relocation",
        "//replayer/run:thread_count",
        "//replayer/run:worker",
        "//replayer/verdict:difference",
        "//runtime:plugin_loader",
        "//runtime:selection",
        "//runtime/omp:program",
    ],
)
