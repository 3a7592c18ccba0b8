load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__subpackages__",
    "//formats:__subpackages__",
    "//fuzz:__pkg__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

exports_files(
    ["capture.proto"],
    visibility = ["//visibility:public"],
)

proto_messages(
    name = "capture_proto",
    src = "capture.proto",
)

cc_library(
    name = "capture",
    srcs = [
        "capture_reader.cc",
        "capture_verifier.cc",
        "capture_writer.cc",
        "copy.cc",
        "history.cc",
        "history_reader.cc",
        "index_builder.cc",
        "index_finder.cc",
        "losses.cc",
        "message.cc",
    ],
    hdrs = [
        "capture_reader.h",
        "capture_writer.h",
        "contents.h",
        "copy.h",
        "cuda_heap.h",
        "history.h",
        "history_reader.h",
        "index_builder.h",
        "index_finder.h",
        "launch_template.h",
        "losses.h",
        "message.h",
    ],
    deps = [
        ":capture_proto",
        "//base",
        "//base:progress",
        "//formats/image:images",
        "//formats/storage:records",
    ],
)

cc_test(
    name = "capture_test",
    size = "small",
    srcs = ["capture_test.cc"],
    deps = [
        ":capture",
        "//base:status_matchers",
    ],
)

cc_test(
    name = "capture_property_test",
    size = "small",
    srcs = [
        "capture_limits_test.cc",
        "capture_property_test.cc",
    ],
    deps = [
        ":capture",
        "//base:status_matchers",
    ],
)
