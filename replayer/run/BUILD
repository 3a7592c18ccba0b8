load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

proto_messages(
    name = "run_proto",
    src = "run.proto",
    imports = [
        "//formats/capture:capture.proto",
        "//formats/image:type.proto",
        "//replayer/plan:plan.proto",
        "//replayer/verdict:judgement.proto",
    ],
    deps = [
        "//replayer/plan:plan_proto",
        "//replayer/verdict:judgement_proto",
    ],
)

cc_library(
    name = "relocation",
    srcs = [
        "address_map.cc",
        "diversion.cc",
        "placement.cc",
        "transfers.cc",
    ],
    hdrs = [
        "address_map.h",
        "diversion.h",
        "placement.h",
        "transfers.h",
    ],
    deps = [
        "//base",
        "//runtime:device",
        "//runtime/survey:gpu_survey",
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
    name = "channel",
    srcs = ["channel.cc"],
    hdrs = ["channel.h"],
    deps = [
        ":run_proto",
        "//base",
    ],
)

# The side that holds the device.
cc_library(
    name = "device_runner",
    srcs = [
        "device_runner.cc",
        "environment.cc",
        "heap_objects.cc",
        "launch_addresses.cc",
        "launch_checks.cc",
        "loaded_code.cc",
        "restore.cc",
        "surroundings.cc",
        "suspect_bytes.cc",
        "trace_buffer.cc",
        "verify.cc",
    ],
    hdrs = [
        "chunk_source.h",
        "device_runner.h",
        "environment.h",
        "heap_objects.h",
        "launch_addresses.h",
        "launch_checks.h",
        "loaded_code.h",
        "restore.h",
        "staged_launch.h",
        "surroundings.h",
        "suspect_bytes.h",
        "trace_buffer.h",
        "unwritten.h",
        "verify.h",
    ],
    deps = [
        ":relocation",
        ":run_proto",
        ":thread_count",
        "//base:progress",
        "//formats/capture",
        "//formats/checks",
        "//replayer/explain/trace:protocol",
        "//replayer/plan",
        "//runtime:backends",
        "//runtime/omp:program",
    ],
)

cc_binary(
    name = "omprr-worker",
    srcs = [
        "fork.cc",
        "fork.h",
        "worker_main.cc",
    ],
    # Away from where Linux puts the heap of any program, PIE or not, so that the
    # recorded addresses are free even without ASLR.
    linkopts = [
        "-no-pie",
        "-Wl,--image-base=0x60000000",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        ":channel",
        ":device_runner",
        "//runtime:plugin_loader",
    ],
)

# The side that asks.
cc_library(
    name = "worker",
    srcs = [
        "child_process.cc",
        "child_worker.cc",
        "devices.cc",
        "lane.cc",
        "worker.cc",
    ],
    hdrs = [
        "child_process.h",
        "child_worker.h",
        "devices.h",
        "lane.h",
        "worker.h",
    ],
    deps = [
        ":channel",
        "//replayer/plan",
        "//runtime:backends",
        "//runtime:selection",
    ],
)

cc_library(
    name = "in_process_worker",
    srcs = ["in_process_worker.cc"],
    hdrs = ["in_process_worker.h"],
    deps = [
        ":device_runner",
        ":worker",
    ],
)

cc_test(
    name = "relocation_test",
    size = "small",
    srcs = [
        "address_map_test.cc",
        "diversion_test.cc",
        "placement_test.cc",
    ],
    deps = [
        ":relocation",
        "//base:status_matchers",
    ],
)

cc_test(
    name = "suspect_bytes_test",
    size = "small",
    srcs = ["suspect_bytes_test.cc"],
    deps = [
        ":device_runner",
        "//third_party:gtest",
    ],
)
