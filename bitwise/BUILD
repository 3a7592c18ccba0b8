load("@omprr_sdk//:paths.bzl", "LLVM", "PATH")
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//:__subpackages__"])

NEWLIB = "@omprr_sdk//:files/newlib.tar.xz"

TRIPLES = [
    "amdgcn-amd-amdhsa",
    "nvptx64-nvidia-cuda",
    "x86_64-pc-linux-gnu",
]

FILES = [
    "clang.cfg",
    "include/omprr_sum.h",
    "redirect.h",
]

exports_files(FILES)

[
    genrule(
        name = "compile_" + triple,
        srcs = glob(["library/*"]) + [NEWLIB],
        outs = ["out/%s.bc" % triple],
        cmd = "build=$(location library/build.sh) && PATH=%s/bin:%s $$build $(location %s) %s $@ $$(dirname $$build)/*.c" % (
            LLVM[19],
            PATH,
            NEWLIB,
            triple,
        ),
    )
    for triple in TRIPLES
]

# The configuration finds the other files beside itself.
[
    genrule(
        name = "copy_" + file,
        srcs = [file],
        outs = ["out/" + file],
        cmd = "cp $< $@",
    )
    for file in FILES
]

filegroup(
    name = "bitwise",
    srcs = ["out/" + file for file in FILES] + ["out/%s.bc" % triple for triple in TRIPLES],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "sum",
    hdrs = ["include/omprr_sum.h"],
)
