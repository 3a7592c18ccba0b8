load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "compiler",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    visibility = ["//replayer/plan:__pkg__"],
    deps = [
        ":workshop",
        "//base",
        "//base:toolchain",
        "//formats/containers:bitcode",
        "//formats/containers:ptx",
        "//formats/image:images",
        "//runtime:backends",
    ],
)

cc_library(
    name = "workshop",
    srcs = ["workshop.cc"],
    hdrs = ["workshop.h"],
    visibility = ["//replayer:__subpackages__"],
    deps = [
        "//base",
        "//base:toolchain",
    ],
)
