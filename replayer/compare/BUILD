load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "compare",
    srcs = [
        "compare.cc",
        "launch_pair.cc",
        "requirements.cc",
        "sides.cc",
    ],
    hdrs = [
        "compare.h",
        "launch_pair.h",
        "requirements.h",
        "sides.h",
    ],
    deps = [
        "//base:progress",
        "//replayer/explain:headlines",
        "//replayer/explain:hints",
        "//replayer/plan:recorded_launch",
        "//replayer/report:history",
        "//replayer/verdict",
    ],
)
