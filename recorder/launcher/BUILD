package(default_visibility = ["//recorder:__subpackages__"])

cc_library(
    name = "recorded_run",
    srcs = ["recorded_run.cc"],
    hdrs = ["recorded_run.h"],
    visibility = ["//cli:__pkg__"],
    deps = [
        "//base",
        "//recorder:notes",
        "//recorder:setup",
    ],
)
