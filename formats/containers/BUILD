load("@omprr_sdk//:paths.bzl", "LLVM")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//formats:__subpackages__",
    "//fuzz:__pkg__",
    "//replayer:__subpackages__",
])

cc_library(
    name = "bitcode",
    srcs = [
        "bitcode.cc",
        "bitcode_types.cc",
        "bitcode_types.h",
        "bitstream.cc",
    ],
    hdrs = [
        "bitcode.h",
        "bitstream.h",
    ],
    deps = ["//base"],
)

cc_library(
    name = "ptx",
    srcs = ["ptx.cc"],
    hdrs = ["ptx.h"],
    deps = ["//base"],
)

cc_library(
    name = "offload_binary",
    srcs = [
        "entry.cc",
        "offload_binary.cc",
    ],
    hdrs = [
        "entry.h",
        "offload_binary.h",
    ],
    deps = ["//base"],
)

# Apart from the above, so that the recorder and the plugins need no zlib or LZ4.
cc_library(
    name = "unpack",
    srcs = [
        "decompress.cc",
        "decompress.h",
        "fatbin.cc",
        "fatbin.h",
        "offload_bundle.cc",
        "offload_bundle.h",
        "unpack.cc",
    ],
    hdrs = ["unpack.h"],
    deps = [
        ":bitcode",
        ":offload_binary",
        ":ptx",
        "//base",
        "//formats/image:elf_file",
        "//formats/image:images",
        "//third_party:lz4",
        "//third_party:zlib",
        "//third_party:zstd",
    ],
)

[
    genrule(
        name = "sample" + version,
        testonly = True,
        srcs = ["sample.ll"],
        outs = ["sample%s.bc" % version],
        cmd = LLVM[int(version)] + "/bin/llvm-as $< -o $@",
    )
    for version in [
        "19",
        "22",
    ]
]

cc_test(
    name = "containers_test",
    size = "small",
    srcs = [
        "bitcode_test.cc",
        "unpack_test.cc",
    ],
    data = [
        ":sample19",
        ":sample22",
    ],
    deps = [
        ":bitcode",
        ":unpack",
        "//base:status_matchers",
        "//formats/image:images",
        "//third_party:zlib",
        "//third_party:zstd",
    ],
)
