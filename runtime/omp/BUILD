package(default_visibility = [
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

cc_library(
    name = "abi",
    hdrs = ["abi.h"],
)

cc_library(
    name = "entries",
    srcs = ["entries.cc"],
    hdrs = ["entries.h"],
    deps = ["//base"],
)

cc_library(
    name = "program",
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    deps = [
        ":abi",
        "//base",
        "//runtime:device",
    ],
)
