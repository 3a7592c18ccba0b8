load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "limits",
    srcs = ["limits.cc"],
    hdrs = ["limits.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        "//third_party:abseil",
        "//third_party:json",
    ],
)
