load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = ["//replayer:__subpackages__"])

exports_files(
    [
        "hook.c",
        "protocol.h",
    ],
    visibility = ["//:__subpackages__"],
)

cc_library(
    name = "protocol",
    hdrs = ["protocol.h"],
)

# Only so that the build checks it. `omprr explain` compiles the installed source.
cc_library(
    name = "hook",
    srcs = ["hook.c"],
    copts = ["-ffp-contract=off"],
    deps = [":protocol"],
)

proto_messages(
    name = "job_proto",
    src = "job.proto",
)

cc_library(
    name = "trace",
    srcs = [
        "trace_memory.cc",
        "traced_code.cc",
    ],
    hdrs = [
        "trace_memory.h",
        "traced_code.h",
    ],
    deps = [
        ":job_proto",
        ":protocol",
        "//base:toolchain",
        "//formats/image:images",
        "//replayer/plan/code:workshop",
        "//replayer/run:run_proto",
        "//runtime:backends",
    ],
)
