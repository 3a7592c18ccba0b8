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
