load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

package(default_visibility = ["//ci:__subpackages__"])

cc_library(
    name = "forms",
    srcs = [
        "forms.cc",
        "operands.cc",
        "results.cc",
    ],
    hdrs = [
        "forms.h",
        "operands.h",
        "results.h",
    ],
    deps = [
        "//base:status_macros",
        "//runtime:device",
    ],
)

cc_binary(
    name = "ptx_forms",
    srcs = ["main.cc"],
    visibility = [
        "//ci/probes:__pkg__",
        "//formats/fixtures:__pkg__",
    ],
    deps = [
        ":forms",
        "//base",
        "//runtime:plugin_loader",
        "//third_party:xxhash",
    ],
)
