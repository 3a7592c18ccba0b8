load("@omprr_sdk//:paths.bzl", "SDK")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

CHECK = ["//corpus:check.h"]

SHARED = [
    "-fPIC",
    "-shared",
]

LLVMS = {
    "": 19,
    "_llvm22": 22,
}

[
    omp_program(
        name = "guest" + suffix,
        srcs = ["guest.c"],
        hdrs = CHECK,
        llvm = llvm,
    )
    for suffix, llvm in LLVMS.items()
]

[
    sh_test(
        name = "guest%s_test" % suffix,
        size = "medium",
        srcs = ["guest_test.sh"],
        args = ["$(rootpath :guest%s)" % suffix],
        data = [
            ":guest" + suffix,
            "//ci:shell_test",
        ],
    )
    for suffix in LLVMS
]

[
    omp_program(
        name = "libkernels%s.so" % suffix,
        srcs = ["library.c"],
        copts = SHARED,
        llvm = llvm,
    )
    for suffix, llvm in LLVMS.items()
]

omp_program(
    name = "uses_library",
    srcs = ["uses_library.c"],
    hdrs = CHECK,
    libraries = [":libkernels.so"],
)

omp_program(
    name = "opens_library",
    srcs = ["opens_library.c"],
    hdrs = CHECK,
    copts = ["-fno-openmp"],
    targets = [],
)

omp_program(
    name = "time_steps",
    srcs = ["time_steps.c"],
    hdrs = ["//recorder:omprr.h"],
    libraries = ["//:libomprr"],
)

omp_program(
    name = "ranks",
    srcs = ["ranks.c"],
    hdrs = CHECK,
    copts = ["-isystem/usr/lib/x86_64-linux-gnu/openmpi/include"],
    linkopts = ["-lmpi"],
)

omp_program(
    name = "guest_with_tool",
    srcs = [
        "guest.c",
        "own_tool.c",
    ],
    hdrs = CHECK,
)

omp_program(
    name = "libown_tool.so",
    srcs = ["own_tool.c"],
    copts = SHARED + ["-fno-openmp"],
    targets = [],
)

omp_program(
    name = "own_re2",
    srcs = ["own_re2.cc"],
    linkopts = ["-rdynamic"],
)

omp_program(
    name = "own_libraries",
    srcs = ["own_libraries.cc"],
    hdrs = CHECK,
    copts = ["-isystem%s/include" % SDK],
    linkopts = ["-rdynamic"] + [
        "%s/lib/libabsl_%s.a" % (SDK, library)
        for library in [
            "strings",
            "strings_internal",
            "int128",
            "raw_logging_internal",
            "throw_delegate",
        ]
    ],
)

sh_test(
    name = "company_test",
    size = "medium",
    srcs = ["company_test.sh"],
    data = CHECK + [
        ":guest",
        ":guest_with_tool",
        ":libkernels.so",
        ":libkernels_llvm22.so",
        ":libown_tool.so",
        ":opens_library",
        ":own_libraries",
        ":own_re2",
        ":ranks",
        ":time_steps",
        ":uses_library",
        "//ci:shell_test",
        "//corpus:heat.c",
    ],
)
