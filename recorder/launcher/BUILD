load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//recorder:__subpackages__"])

cc_library(
    name = "run_program",
    srcs = [
        "export_settings.cc",
        "run_program.cc",
    ],
    hdrs = [
        "export_settings.h",
        "run_program.h",
    ],
    visibility = ["//cli:__pkg__"],
    deps = [
        ":record_arguments",
        "//base",
        "//recorder:notes",
        "//recorder:setup",
    ],
)

cc_library(
    name = "record_arguments",
    hdrs = ["record_arguments.h"],
    visibility = ["//cli:__pkg__"],
)
