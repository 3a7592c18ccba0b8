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
    name = "kernel_match",
    srcs = ["kernel_match.cc"],
    hdrs = ["kernel_match.h"],
    deps = [
        "//base",
        "//formats/image:images",
    ],
)

cc_library(
    name = "planner",
    srcs = [
        "module_code.cc",
        "parameter_binding.cc",
        "planner.cc",
    ],
    hdrs = [
        "module_code.h",
        "parameter_binding.h",
        "planner.h",
    ],
    deps = [
        ":kernel_match",
        "//base",
        "//formats/capture",
        "//formats/containers:unpack",
        "//formats/image:debug_info",
        "//formats/image:images",
        "//formats/storage:limited_file",
        "//replayer/code:compiler",
        "//replayer/compare:policy",
        "//runtime:image_choice",
        "//runtime:plugin_loader",
    ],
)

cc_library(
    name = "relocation",
    srcs = [
        "address_map.cc",
        "placement.cc",
    ],
    hdrs = [
        "address_map.h",
        "placement.h",
    ],
    deps = [
        "//base",
        "//runtime:device",
    ],
)

cc_library(
    name = "launch_selection",
    srcs = ["launch_selection.cc"],
    hdrs = ["launch_selection.h"],
    visibility = [
        "//cli:__pkg__",
        "//replayer:__subpackages__",
    ],
    deps = [
        "//base",
        "//formats/capture",
        "//runtime:selection",
    ],
)

cc_library(
    name = "thread_count",
    srcs = ["thread_count.cc"],
    hdrs = ["thread_count.h"],
    # libomp looks for its tool by this name.
    linkopts = ["-Wl,--export-dynamic-symbol=ompt_start_tool"],
    deps = ["//formats/capture:capture_proto"],
)

cc_library(
    name = "replayer",
    srcs = [
        "child_process.cc",
        "device_runner.cc",
        "device_runner.h",
        "devices.cc",
        "fault_site.cc",
        "fault_site.h",
        "in_process_worker.cc",
        "judge.cc",
        "launch_run.cc",
        "launch_run.h",
        "replay.cc",
        "result_file.cc",
        "result_file.h",
        "session.cc",
        "worker.cc",
    ],
    hdrs = [
        "child_process.h",
        "devices.h",
        "in_process_worker.h",
        "judge.h",
        "replay.h",
        "session.h",
        "worker.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//replayer/tune:__pkg__",
    ],
    deps = [
        ":launch_selection",
        ":planner",
        ":relocation",
        ":replay_proto",
        ":thread_count",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer/compare:difference",
        "//replayer/compare:explanation",
        "//runtime:plugin_loader",
        "//runtime:selection",
        "//runtime/omp:program",
    ],
)

cc_test(
    name = "replayer_test",
    size = "small",
    srcs = [
        "kernel_match_test.cc",
        "placement_test.cc",
        "relocation_test.cc",
    ],
    deps = [
        ":kernel_match",
        ":relocation",
        "//base:status_matchers",
        "//replayer/compare:difference",
    ],
)
