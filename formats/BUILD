load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__subpackages__",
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
    name = "records",
    srcs = [
        "chunk.cc",
        "record_file.cc",
    ],
    hdrs = [
        "chunk.h",
        "record_file.h",
    ],
    deps = [
        "//base",
        "//third_party:xxhash",
        "//third_party:zstd",
    ],
)

cc_library(
    name = "capture",
    srcs = [
        "capture_reader.cc",
        "capture_writer.cc",
        "history.cc",
    ],
    hdrs = [
        "capture_reader.h",
        "capture_writer.h",
        "history.h",
    ],
    deps = [
        ":capture_proto",
        ":images",
        ":records",
        "//base",
    ],
)

cc_library(
    name = "elf_file",
    srcs = ["elf_file.cc"],
    hdrs = ["elf_file.h"],
    deps = [
        "//base",
        "//third_party:libelf",
    ],
)

cc_library(
    name = "amd_metadata",
    srcs = ["amd_metadata.cc"],
    hdrs = ["amd_metadata.h"],
    deps = [
        ":elf_file",
        "//base",
        "//third_party:json",
    ],
)

cc_library(
    name = "images",
    srcs = [
        "code_image.cc",
        "image_layout.cc",
        "kernel_name.cc",
    ],
    hdrs = [
        "code_image.h",
        "image_layout.h",
        "kernel_name.h",
    ],
    deps = [
        ":amd_metadata",
        ":elf_file",
        "//base",
    ],
)

cc_library(
    name = "debug_info",
    srcs = [
        "debug_info.cc",
        "type.cc",
    ],
    hdrs = [
        "debug_info.h",
        "type.h",
    ],
    deps = [
        ":elf_file",
        "//third_party:libdw",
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
    name = "code_test",
    size = "small",
    srcs = ["code_test.cc"],
    data = ["//corpus:structs"],
    deps = [
        ":debug_info",
        ":images",
        "//base:status_matchers",
    ],
)
