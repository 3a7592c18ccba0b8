load("@omprr_sdk//:paths.bzl", "LLVM")
load("@rules_cc//cc:defs.bzl", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

CODE_OBJECTS = {
    "v5": "-mcpu=gfx90a -mcode-object-version=5",
    "v6": "-mcpu=gfx90a -mcode-object-version=6",
    "xnack": "-mcpu=gfx90a:xnack+",
}

[
    genrule(
        name = "kernels_" + name,
        srcs = ["kernels.c"],
        outs = ["kernels_%s.hsaco" % name],
        cmd = LLVM[19] + "/bin/clang --target=amdgcn-amd-amdhsa -nogpulib -O2 -w %s $< -o $@" % flags,
    )
    for name, flags in CODE_OBJECTS.items()
]

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = [
        "dispatch_test.cc",
        "fixture.cc",
        "fixture.h",
        "memory_test.cc",
    ],
    data = [":kernels_" + name for name in CODE_OBJECTS],
    deps = [
        "//sim/hsa:runtime",
        "//third_party:gtest",
        "//third_party:hsa_headers",
    ],
)

omp_program(
    name = "arithmetic",
    srcs = ["arithmetic.cc"],
    copts = [
        "-ffp-contract=off",
        # Clang 19's OpenMP optimiser drops some of the expressions.
        "-Xclang=-mllvm",
        "-Xclang=-openmp-opt-disable",
    ],
    debug_info = "-g0",
    targets = ["gfx90a"],
)

LEVELS = {
    "O0": "-g",
    "O2": "-g",
    "O3": "-g0",
}

[
    omp_program(
        name = "constructs_" + level,
        srcs = ["constructs.c"],
        copts = ["-" + level],
        debug_info = debug_info,
        # Clang 19 crashes when it links AMDGPU code without optimisation.
        linkopts = ["-Wl,--opt-level=O2"] if level == "O0" else [],
        targets = ["gfx90a"],
    )
    for level, debug_info in LEVELS.items()
]

INPUTS = ["//sim/hsa:libhsa-runtime64.so"] + [":constructs_" + level for level in LEVELS] + [":arithmetic"]

sh_test(
    name = "offload_test",
    size = "small",
    srcs = ["offload_test.sh"],
    args = ["$(rootpath %s)" % input for input in INPUTS],
    data = INPUTS,
)
