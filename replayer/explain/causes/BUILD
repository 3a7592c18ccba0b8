load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//replayer:__subpackages__"])

cc_library(
    name = "causes",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//replayer/explain:reruns",
        "//replayer/explain/trace",
        "//replayer/report:names",
        "//replayer/report:report_proto",
        "//third_party:re2",
    ],
)

cc_test(
    name = "causes_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":causes",
        "//base:status_matchers",
    ],
)
