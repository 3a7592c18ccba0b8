load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "difference",
    srcs = ["difference.cc"],
    hdrs = ["difference.h"],
    deps = [
        "//base",
        "//base/vector",
        "//formats/image:debug_info",
        "//replayer:replay_proto",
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
