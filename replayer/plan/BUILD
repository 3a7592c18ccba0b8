package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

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
        "//replayer/plan/code:compiler",
        "//replayer/verdict:policy",
        "//runtime:image_choice",
        "//runtime:plugin_loader",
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

cc_test(
    name = "kernel_match_test",
    size = "small",
    srcs = ["kernel_match_test.cc"],
    deps = [
        ":kernel_match",
        "//base:status_matchers",
    ],
)
