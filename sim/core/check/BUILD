load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//sim:__subpackages__"])

cc_library(
    name = "checker",
    srcs = [
        "checker.cc",
        "ordering.cc",
        "shadow.cc",
    ],
    hdrs = [
        "checker.h",
        "ordering.h",
        "shadow.h",
    ],
    deps = [
        "//formats/checks",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "line_table",
    srcs = ["line_table.cc"],
    hdrs = ["line_table.h"],
    deps = [
        "//formats/checks",
        "//third_party:abseil",
        "//third_party:libdw",
        "//third_party:libelf",
    ],
)

cc_test(
    name = "checker_test",
    size = "small",
    srcs = ["checker_test.cc"],
    deps = [
        ":checker",
        ":line_table",
        "//third_party:gtest",
    ],
)
