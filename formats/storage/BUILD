load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//cli:__subpackages__",
    "//formats:__subpackages__",
    "//fuzz:__pkg__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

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
    name = "limited_file",
    srcs = ["limited_file.cc"],
    hdrs = ["limited_file.h"],
    deps = ["//base"],
)
