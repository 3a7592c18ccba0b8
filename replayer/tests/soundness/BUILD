load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

EVERY_TARGET = [
    "host",
    "sm_90",
    "gfx90a",
]

EDITS = {
    "edits": ["-DEDITS=0"],
    "edits_edited": ["-DEDITS=2"],
    "edits_new_kernels": ["-DEDITS=1"],
    "edits_rebuilt": [
        "-DEDITS=0",
        "-O1",
    ],
}

[
    omp_program(
        name = name,
        srcs = ["edits.cc"],
        copts = copts,
        linkopts = ["-Wl,--opt-level=O2"],
        reproducible = True,
        targets = EVERY_TARGET,
    )
    for name, copts in EDITS.items()
]

[
    omp_program(
        name = name,
        srcs = ["twin.c"],
        copts = [
            "-fPIC",
            "-shared",
            "-DLIBRARY",
            step,
        ],
    )
    for name, step in [
        ("libtwin.so", "-DSTEP=1"),
        ("edited/libtwin.so", "-DSTEP=2"),
    ]
]

genrule(
    name = "copy_twin",
    srcs = ["twin.c"],
    outs = ["program/twin.c"],
    cmd = "cp $< $@",
)

omp_program(
    name = "twin",
    srcs = ["program/twin.c"],
    copts = ["-DSTEP=1"],
    libraries = [":libtwin.so"],
)

sh_test(
    name = "edits_test",
    size = "medium",
    srcs = ["edits_test.sh"],
    data = EDITS.keys() + [
        ":edited/libtwin.so",
        ":twin",
        "//ci:shell_test",
    ],
)

omp_program(
    name = "steady",
    srcs = ["steady.c"],
    copts = ["-ffp-contract=fast"],
    targets = EVERY_TARGET,
)

omp_program(
    name = "function_pointers_cuda",
    srcs = ["//corpus:function_pointers.c"],
    hdrs = ["//corpus:check.h"],
    targets = ["sm_90"],
)

sh_test(
    name = "steady_test",
    size = "small",
    srcs = ["steady_test.sh"],
    data = [
        ":function_pointers_cuda",
        ":steady",
        "//ci:shell_test",
    ],
)
