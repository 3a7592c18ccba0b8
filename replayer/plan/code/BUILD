cc_library(
    name = "toolchain",
    srcs = ["toolchain.cc"],
    hdrs = ["toolchain.h"],
    visibility = ["//replayer:__subpackages__"],
    deps = ["//base"],
)

cc_library(
    name = "compiler",
    srcs = ["compiler.cc"],
    hdrs = ["compiler.h"],
    visibility = ["//replayer/plan:__pkg__"],
    deps = [
        ":toolchain",
        ":workshop",
        "//base",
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
        ":toolchain",
        "//base",
    ],
)
