package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
])

cc_library(
    name = "extract",
    srcs = ["extract.cc"],
    hdrs = ["extract.h"],
    deps = [
        "//base",
        "//formats/capture",
        "//replayer:launch_selection",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        "//base",
        "//formats/image:debug_info",
    ],
)

cc_library(
    name = "dump",
    srcs = ["dump.cc"],
    hdrs = ["dump.h"],
    deps = [
        ":npy",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer:launch_selection",
        "//replayer:planner",
        "//replayer/compare:policy",
    ],
)

cc_test(
    name = "npy_test",
    size = "small",
    srcs = ["npy_test.cc"],
    deps = [
        ":npy",
        "//third_party:gtest",
    ],
)
