load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("//bazel:omp_program.bzl", "omp_program")
load("//bazel:proto.bzl", "proto_messages")

package(default_testonly = True)

omp_program(
    name = "subject",
    srcs = ["subject.c"],
    targets = [
        "host",
        "sm_90",
        "gfx90a",
    ],
)

omp_program(
    name = "subject_compressed",
    srcs = ["subject.c"],
    linkopts = ["-Wl,--compress-debug-sections=zlib"],
)

proto_messages(
    name = "launch_proto",
    src = "launch.proto",
    imports = ["//formats/capture:capture.proto"],
    deps = ["//formats/capture:capture_proto"],
)

cc_library(
    name = "target",
    srcs = [
        "entry.cc",
        "target.cc",
    ],
    hdrs = [
        "scratch.h",
        "target.h",
    ],
    data = [
        "sample.ptx",
        ":subject",
        ":subject_compressed",
        "//formats/containers:sample19",
        "//formats/containers:sample22",
    ],
    deps = [
        "//base",
        "//formats/image:elf_file",
        "//formats/image:images",
    ],
    alwayslink = True,
)

cc_library(
    name = "product_targets",
    srcs = [
        "capture_targets.cc",
        "code_targets.cc",
        "text_targets.cc",
    ],
    deps = [
        ":launch_proto",
        ":target",
        "//formats/containers:unpack",
        "//formats/recordings:import",
        "//recorder:setup",
        "//replayer/compare",
        "//replayer/compare/runs",
        "//replayer/plan:kernel_match",
        "//replayer/tools:dump",
        "//replayer/tools:extract",
        "//replayer/tools:npy",
        "//replayer/tools:sweep",
        "//runtime/omp:entries",
        "//third_party:lz4",
        "//third_party:protobuf",
        "//third_party:zlib",
        "//third_party:zstd",
    ],
    alwayslink = True,
)

cc_library(
    name = "simulator_targets",
    srcs = ["simulator_targets.cc"],
    deps = [
        ":target",
        "//sim/cuda:module",
        "//sim/hsa:code_object",
    ],
    alwayslink = True,
)

# They need --config=asan. ci/fuzz.sh runs them.
[
    cc_binary(
        name = name,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [":%s_targets" % name],
    )
    for name in [
        "product",
        "simulator",
    ]
]

cc_test(
    name = "limits_test",
    size = "small",
    srcs = ["limits_test.cc"],
    data = [":subject_compressed"],
    deps = [
        "//base:status_matchers",
        "//base/json:limits",
        "//formats/containers:unpack",
        "//formats/image:amd_metadata",
        "//formats/image:debug_info",
        "//replayer/plan:recorded_launch",
        "//replayer/verdict:policy",
        "//third_party:zstd",
    ],
)
