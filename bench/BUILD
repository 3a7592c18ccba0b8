load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_binary.bzl", "sh_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

exports_files(["solvers.c"])

omp_program(
    name = "workloads",
    srcs = ["workloads.c"],
    visibility = ["//cli/tests:__pkg__"],
)

omp_program(
    name = "workloads_linked",
    srcs = ["workloads.c"],
    libraries = ["//:libomprr"],
)

omp_program(
    name = "workloads_changed",
    srcs = ["workloads.c"],
    copts = ["-DCHANGE=1"],
)

omp_program(
    name = "solvers",
    srcs = ["solvers.c"],
    targets = [
        "host",
        "cuda",
        "hsa",
    ],
    visibility = ["//:__subpackages__"],
)

omp_program(
    name = "solvers_unified",
    srcs = ["solvers.c"],
    copts = ["-DUNIFIED"],
)

omp_program(
    name = "few_kernels",
    srcs = ["kernels.c"],
)

omp_program(
    name = "many_kernels",
    srcs = ["kernels.c"],
    copts = ["-DMANY"],
)

omp_program(
    name = "stages",
    srcs = ["stages.c"],
    targets = [
        "cuda",
        "hsa",
    ],
    visibility = ["//ci:__subpackages__"],
)

omp_program(
    name = "numerics",
    srcs = ["numerics.c"],
    plugin = "//replayer/explain/plugin",
    targets = [
        "host",
        "sm_90",
        "gfx90a",
    ],
)

omp_program(
    name = "numerics_fused",
    srcs = ["numerics.c"],
    copts = [
        "-Xopenmp-target=x86_64-pc-linux-gnu",
        "-mfma",
    ],
    plugin = "//replayer/explain/plugin",
)

cc_binary(
    name = "plain_read",
    srcs = ["plain_read.c"],
)

cc_binary(
    name = "bench",
    srcs = [
        "bench.cc",
        "measure.cc",
        "measure.h",
    ],
    data = [
        ":few_kernels",
        ":many_kernels",
        ":numerics",
        ":numerics_fused",
        ":plain_read",
        ":solvers",
        ":solvers_unified",
        ":stages",
        ":workloads",
        ":workloads_changed",
        ":workloads_linked",
        "//:omprr",
    ],
    visibility = ["//ci:__pkg__"],
    deps = [
        "//base",
        "//base/vector",
    ],
)

# The figures are not judged: this shows that every command in it succeeds.
sh_test(
    name = "bench_test",
    size = "medium",
    srcs = [":bench"],
    args = ["--small"],
    data = [":bench"],
    # It measures time and memory, which a sanitizer distorts.
    tags = ["no_sanitizer"],
)

[
    omp_program(
        name = "maths_" + library,
        srcs = ["maths.c"],
        hdrs = ["//bitwise:include/omprr_sum.h"],
        bitwise = bitwise,
    )
    for library, bitwise in [
        ("glibc", None),
        ("bitwise", "//bitwise"),
    ]
]

sh_binary(
    name = "maths",
    srcs = ["maths.sh"],
    data = [
        ":maths_bitwise",
        ":maths_glibc",
    ],
)
