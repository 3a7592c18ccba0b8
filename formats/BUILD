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
    name = "records",
    srcs = [
        "chunk.cc",
        "chunk_compressor.cc",
        "chunk_decoder.cc",
        "chunk_store.cc",
        "mapped_tail.cc",
        "record_file.cc",
        "record_scanner.cc",
        "record_writer.cc",
        "write_queue.cc",
    ],
    hdrs = [
        "capture_limits.h",
        "chunk.h",
        "chunk_compressor.h",
        "chunk_decoder.h",
        "chunk_store.h",
        "mapped_tail.h",
        "record_file.h",
        "record_scanner.h",
        "record_writer.h",
        "write_queue.h",
    ],
    deps = [
        "//base",
        "//base:quiet_thread",
        "//base/vector",
        "//third_party:xxhash",
        "//third_party:zstd",
    ],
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
        "history.h",
        "history_reader.h",
        "index_builder.h",
        "index_finder.h",
        "losses.h",
        "message.h",
    ],
    deps = [
        ":capture_proto",
        ":images",
        ":records",
        "//base",
        "//base:progress",
    ],
)

cc_library(
    name = "limited_file",
    srcs = ["limited_file.cc"],
    hdrs = ["limited_file.h"],
    deps = ["//base"],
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
        "//base/json:limits",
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
    # In this order, only the demangler comes from the archive.
    linkopts = [
        "-lstdc++",
        "-l:libsupc++.a",
    ],
    deps = [
        ":amd_metadata",
        ":elf_file",
        "//base",
        "//formats/containers:bitcode",
        "//formats/containers:offload_binary",
        "//formats/containers:ptx",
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
        "//base",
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
