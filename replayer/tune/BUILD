cc_library(
    name = "sweep",
    srcs = ["sweep.cc"],
    hdrs = ["sweep.h"],
    visibility = [
        "//cli:__pkg__",
        "//fuzz:__pkg__",
    ],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "tune",
    srcs = [
        "ranking.cc",
        "tune.cc",
    ],
    hdrs = [
        "ranking.h",
        "tune.h",
    ],
    visibility = ["//cli:__pkg__"],
    deps = [
        ":sweep",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//replayer",
        "//replayer:launch_selection",
        "//runtime/omp:geometry",
    ],
)

cc_test(
    name = "tune_test",
    size = "small",
    srcs = ["tune_test.cc"],
    deps = [
        ":tune",
        "//third_party:gtest",
    ],
)
