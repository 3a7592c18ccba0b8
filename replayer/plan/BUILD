load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

exports_files(["plan.proto"])

proto_messages(
    name = "plan_proto",
    src = "plan.proto",
    imports = [
        "//formats/capture:capture.proto",
        "//formats/image:type.proto",
    ],
    deps = [
        "//formats/capture:capture_proto",
        "//formats/image:type_proto",
    ],
)

# What a worker needs of a plan.
cc_library(
    name = "plan",
    hdrs = [
        "plan.h",
        "type_table.h",
    ],
    deps = [
        ":plan_proto",
        "//formats/image:stored_types",
        "//replayer/verdict",
        "//replayer/verdict:difference",
    ],
)

cc_library(
    name = "kernel_match",
    srcs = [
        "kernel_match.cc",
        "module_match.cc",
    ],
    hdrs = [
        "kernel_match.h",
        "module_match.h",
    ],
    deps = [
        "//base",
        "//formats/image:images",
    ],
)

cc_library(
    name = "state_merge",
    srcs = ["state_merge.cc"],
    hdrs = ["state_merge.h"],
    deps = [
        "//base",
        "//formats/capture:capture_proto",
        "//formats/image:type",
    ],
)

cc_library(
    name = "recorded_launch",
    srcs = [
        "fortran_arrays.cc",
        "module_code.cc",
        "parameter_binding.cc",
        "recorded_launch.cc",
        "uncaptured.cc",
    ],
    hdrs = [
        "fortran_arrays.h",
        "module_code.h",
        "parameter_binding.h",
        "recorded_launch.h",
        "uncaptured.h",
    ],
    deps = [
        "//base",
        "//formats/capture",
        "//formats/containers:unpack",
        "//formats/image:debug_info",
        "//formats/image:fortran_descriptor",
        "//formats/image:images",
        "//formats/storage:limited_file",
        "//replayer/plan/code:compiler",
        "//replayer/verdict:policy",
        "//runtime:backends",
        "//runtime:image_choice",
        "//runtime:plugin_loader",
    ],
)

cc_library(
    name = "planner",
    srcs = [
        "globals.cc",
        "initial_state.cc",
        "planner.cc",
        "rebuilt_kernels.cc",
    ],
    hdrs = [
        "globals.h",
        "initial_state.h",
        "planner.h",
        "rebuilt_kernels.h",
    ],
    deps = [
        ":kernel_match",
        ":plan",
        ":recorded_launch",
        ":state_merge",
        "//runtime/omp:geometry",
    ],
)

cc_library(
    name = "launch_selection",
    srcs = ["launch_selection.cc"],
    hdrs = ["launch_selection.h"],
    deps = [
        "//base",
        "//formats/capture",
        "//runtime:selection",
    ],
)

cc_test(
    name = "plan_test",
    size = "small",
    srcs = [
        "kernel_match_test.cc",
        "module_match_test.cc",
        "state_merge_test.cc",
    ],
    deps = [
        ":kernel_match",
        ":state_merge",
        "//base:status_matchers",
    ],
)
