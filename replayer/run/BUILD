package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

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
    name = "thread_count",
    srcs = ["thread_count.cc"],
    hdrs = ["thread_count.h"],
    # libomp looks for its tool by this name.
    linkopts = ["-Wl,--export-dynamic-symbol=ompt_start_tool"],
    deps = ["//formats/capture:capture_proto"],
)

cc_test(
    name = "replayer_test",
    size = "small",
    srcs = [
        "placement_test.cc",
        "relocation_test.cc",
    ],
    deps = [
        ":relocation",
        "//base:status_matchers",
        "//replayer/plan:kernel_match",
        "//replayer/verdict:difference",
    ],
)

cc_library(
    name = "worker",
    srcs = [
        "child_process.cc",
        "device_runner.cc",
        "devices.cc",
        "in_process_worker.cc",
        "launch_run.cc",
        "worker.cc",
    ],
    hdrs = [
        "child_process.h",
        "device_runner.h",
        "devices.h",
        "in_process_worker.h",
        "launch_run.h",
        "worker.h",
    ],
    deps = [
        ":relocation",
        ":thread_count",
        "//base:progress",
        "//replayer/plan:planner",
        "//runtime:selection",
        "//runtime/omp:program",
    ],
)
