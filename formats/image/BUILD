load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//ci:__subpackages__",
    "//cli:__subpackages__",
    "//formats:__subpackages__",
    "//fortran:__pkg__",
    "//fuzz:__pkg__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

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
    name = "argument_sizes",
    srcs = ["argument_sizes.cc"],
    hdrs = ["argument_sizes.h"],
    deps = [
        ":amd_metadata",
        ":elf_file",
        "//base",
    ],
)

cc_library(
    name = "images",
    srcs = [
        "code_image.cc",
        "image_layout.cc",
        "kernel_name.cc",
        "producer.cc",
    ],
    hdrs = [
        "abi_version.h",
        "code_image.h",
        "image_layout.h",
        "kernel_name.h",
        "producer.h",
    ],
    deps = [
        ":amd_metadata",
        ":elf_file",
        "//base",
        "//formats/containers:bitcode",
        "//formats/containers:offload_binary",
        "//formats/containers:ptx",
        "//third_party:cxa_demangle",
        "//third_party:libiberty",
    ],
)

cc_library(
    name = "debug_info",
    srcs = ["debug_info.cc"],
    hdrs = ["debug_info.h"],
    deps = [
        ":elf_file",
        ":stored_types",
        "//base",
        "//third_party:libdw",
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

cc_library(
    name = "type",
    srcs = ["type.cc"],
    hdrs = ["type.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "source_path",
    srcs = ["source_path.cc"],
    hdrs = ["source_path.h"],
)

exports_files(["type.proto"])

proto_messages(
    name = "type_proto",
    src = "type.proto",
)

cc_library(
    name = "stored_types",
    srcs = ["stored_types.cc"],
    hdrs = ["stored_types.h"],
    deps = [
        ":type",
        ":type_proto",
    ],
)

cc_library(
    name = "fortran_descriptor",
    srcs = ["fortran_descriptor.cc"],
    hdrs = ["fortran_descriptor.h"],
    deps = [
        ":type",
        "//base",
    ],
)

cc_test(
    name = "fortran_test",
    size = "small",
    srcs = ["fortran_test.cc"],
    deps = [
        ":fortran_descriptor",
        ":images",
        ":stored_types",
        "//third_party:gtest",
    ],
)
