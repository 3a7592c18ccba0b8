load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//replayer:__subpackages__"])

cc_library(
    name = "checks",
    srcs = [
        "finding_text.cc",
        "sanitize.cc",
        "source_lines.cc",
    ],
    hdrs = [
        "finding_text.h",
        "sanitize.h",
        "source_lines.h",
    ],
    deps = [
        "//formats/checks",
        "//formats/image:source_path",
        "//formats/storage:limited_file",
        "//replayer/explain:reruns",
        "//third_party:re2",
    ],
)

cc_test(
    name = "source_lines_test",
    size = "small",
    srcs = ["source_lines_test.cc"],
    deps = [
        ":checks",
        "//base:status_matchers",
    ],
)
