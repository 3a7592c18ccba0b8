package(default_visibility = ["//replayer:__subpackages__"])

cc_library(
    name = "difference",
    srcs = ["difference.cc"],
    hdrs = ["difference.h"],
    deps = [
        "//base",
        "//formats:debug_info",
        "//replayer:replay_proto",
    ],
)

cc_library(
    name = "comparison",
    hdrs = ["comparison.h"],
    visibility = [
        "//cli:__pkg__",
        "//replayer:__subpackages__",
    ],
    deps = [
        "//formats:capture",
        "//replayer:replay_proto",
    ],
)
