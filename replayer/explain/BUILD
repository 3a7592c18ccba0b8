package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "explanation",
    srcs = ["explanation.cc"],
    hdrs = ["explanation.h"],
    deps = [
        "//formats/capture",
        "//replayer/plan:planner",
        "//runtime:selection",
    ],
)

cc_library(
    name = "judge",
    srcs = [
        "fault_site.cc",
        "judge.cc",
    ],
    hdrs = [
        "fault_site.h",
        "judge.h",
    ],
    deps = ["//replayer/run:worker"],
)
