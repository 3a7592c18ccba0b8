load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

cc_test(
    name = "driver_test",
    size = "small",
    srcs = ["driver_test.cc"],
    deps = [
        "//sim/cuda:driver",
        "//third_party:cuda_headers",
        "//third_party:gtest",
    ],
)

cc_binary(
    name = "probe",
    srcs = ["probe.cc"],
    linkopts = ["-ldl"],
    deps = ["//third_party:cuda_headers"],
)

# Each is a target, debug information and other flags.
FEATURES = {
    "features_O0": (
        "sm_90",
        "-gline-tables-only",
        ["-O0"],
    ),
    "features_O2": ("sm_90", "-g", []),
    "features_lto": (
        "sm_90",
        "-gline-tables-only",
        [
            "-O3",
            "-foffload-lto",
        ],
    ),
    "features_sm_80": (
        "sm_80",
        "-g",
        ["-O1"],
    ),
}

[
    omp_program(
        name = name,
        srcs = [
            "features.cc",
            "second_unit.cc",
        ],
        hdrs = ["second_unit.h"],
        copts = copts,
        debug_info = debug_info,
        targets = [target],
    )
    for name, (target, debug_info, copts) in FEATURES.items()
]

omp_program(
    name = "mistakes",
    srcs = ["mistakes.c"],
    targets = ["sm_90"],
)

omp_program(
    name = "mistakes_without_ptx",
    srcs = ["mistakes.c"],
    debug_info = "-g0",
    targets = ["sm_90"],
)

sh_test(
    name = "library_test",
    size = "small",
    srcs = ["library_test.sh"],
    data = [
        "checks.sh",
        ":features_O2",
        ":probe",
        "//sim/cuda:libcuda.so",
        "//sim/cuda:libcuda.so.1",
    ],
)

sh_test(
    name = "openmp_test",
    size = "small",
    srcs = ["openmp_test.sh"],
    data = [
        "checks.sh",
        ":mistakes",
        ":mistakes_without_ptx",
        "//corpus:heat",
        "//sim/cuda:libcuda.so",
    ] + FEATURES.keys(),
)
