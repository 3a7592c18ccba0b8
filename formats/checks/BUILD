load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "checks",
    hdrs = ["checks.h"],
    visibility = ["//:__subpackages__"],
)
