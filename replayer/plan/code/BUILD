cc_library(
    name = "toolchain",
    srcs = ["toolchain.cc"],
    hdrs = ["toolchain.h"],
    visibility = ["//replayer/tools:__pkg__"],
    deps = ["//base"],
)

cc_library(
    name = "compiler",
    srcs = [
        "compiler.cc",
        "workshop.cc",
        "workshop.h",
    ],
    hdrs = ["compiler.h"],
    visibility = ["//replayer/plan:__pkg__"],
    deps = [
        ":toolchain",
        "//base",
        "//formats/containers:bitcode",
        "//formats/containers:ptx",
        "//formats/image:images",
        "//runtime:backends",
    ],
)
