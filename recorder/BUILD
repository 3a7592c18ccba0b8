load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//recorder:__subpackages__"])

exports_files(
    ["omprr.h"],
    visibility = ["//visibility:public"],
)

alias(
    name = "libomprr.so",
    actual = "//recorder/preload:libomprr.so",
    visibility = ["//:__pkg__"],
)

cc_library(
    name = "no_cancellation",
    hdrs = ["no_cancellation.h"],
)

cc_library(
    name = "notes",
    srcs = ["notes.cc"],
    hdrs = ["notes.h"],
    copts = ["-fno-exceptions"],
    visibility = [
        "//cli:__pkg__",
        "//recorder:__subpackages__",
    ],
    deps = [":no_cancellation"],
)

# What `omprr record` shares with the recorder.
cc_library(
    name = "setup",
    srcs = [
        "output_file.cc",
        "settings.cc",
    ],
    hdrs = [
        "output_file.h",
        "settings.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//fuzz:__pkg__",
        "//recorder:__subpackages__",
    ],
    deps = [
        "//base",
        "//formats/capture",
        "//runtime:selection",
        "//runtime/survey:device_hashing",
    ],
)

cc_test(
    name = "setup_test",
    size = "small",
    srcs = ["setup_test.cc"],
    deps = [
        ":setup",
        "//base:status_matchers",
    ],
)
