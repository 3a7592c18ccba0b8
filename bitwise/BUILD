package(default_visibility = ["//:__subpackages__"])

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
        srcs = glob(["library/*"]),
        outs = ["out/%s.bc" % triple],
        cmd = "build=$(location library/build.sh) && $$build %s $@ $$(dirname $$build)/*.c" % triple,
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
