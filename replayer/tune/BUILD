cc_library(
    name = "tune",
    srcs = [
        "ranking.cc",
        "sweep.cc",
        "tune.cc",
    ],
    hdrs = [
        "ranking.h",
        "sweep.h",
        "tune.h",
    ],
    visibility = ["//cli:__pkg__"],
    deps = [
        "//base",
        "//base:progress",
        "//formats:capture",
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
