load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "difference",
    srcs = [
        "difference.cc",
        "summary.cc",
    ],
    hdrs = [
        "difference.h",
        "summary.h",
    ],
    deps = [
        ":verdict",
        "//base",
        "//base/vector",
        "//formats/image:type",
        "//formats/storage:records",
    ],
)

proto_messages(
    name = "policy_proto",
    src = "policy.proto",
    runtime = "protobuf",
)

cc_library(
    name = "policy",
    srcs = ["policy.cc"],
    hdrs = ["policy.h"],
    deps = [
        ":difference",
        ":policy_proto",
        "//base",
        "//formats/storage:limited_file",
        "//runtime:selection",
    ],
)

exports_files(["judgement.proto"])

proto_messages(
    name = "judgement_proto",
    src = "judgement.proto",
    imports = ["//formats/capture:capture.proto"],
    deps = ["//formats/capture:capture_proto"],
)

cc_library(
    name = "verdict",
    srcs = [
        "evidence.cc",
        "exit_status.cc",
        "findings.cc",
        "judge.cc",
    ],
    hdrs = [
        "allowance.h",
        "evidence.h",
        "exit_status.h",
        "findings.h",
        "judge.h",
    ],
    deps = [
        ":judgement_proto",
        "//formats/capture",
    ],
)

cc_test(
    name = "verdict_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":policy",
        "//base:status_matchers",
    ],
)
