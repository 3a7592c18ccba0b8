package(default_visibility = [
    "//ci:__subpackages__",
    "//cli:__subpackages__",
    "//formats:__subpackages__",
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
        ":type",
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
