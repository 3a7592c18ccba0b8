load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

EVERY_TARGET = [
    "host",
    "sm_90",
    "gfx90a",
]

[
    genrule(
        name = "copy_" + name,
        srcs = [name + ".c"],
        outs = [name + ".cc"],
        cmd = "cp $< $@",
    )
    for name in [
        "maths",
        "sums",
    ]
]

PROGRAMS = {
    "maths_c_1": ("maths.c", "-O1"),
    "maths_c_2": ("maths.c", "-O2"),
    "maths_cc_0": ("maths.cc", "-O0"),
    "maths_cc_3": ("maths.cc", "-O3"),
    "idioms_0": ("idioms.cc", "-O0"),
    "idioms_2": ("idioms.cc", "-O2"),
    "sums_c": ("sums.c", "-O2"),
    "sums_cc": ("sums.cc", "-O0"),
}

[
    omp_program(
        name = name,
        srcs = [source],
        bitwise = "//bitwise",
        copts = [
            level,
            "-D_GNU_SOURCE=1",
        ],
        linkopts = ["-Wl,--opt-level=O2"],
        targets = EVERY_TARGET,
    )
    for name, (source, level) in PROGRAMS.items()
]

cc_binary(
    name = "accuracy",
    srcs = ["accuracy.cc"],
    deps = ["//third_party:mpc"],
)

sh_test(
    name = "bitwise_test",
    size = "medium",
    srcs = ["bitwise_test.sh"],
    data = PROGRAMS.keys() + [
        ":accuracy",
        "//ci:shell_test",
        "//docs:reference/bitwise.md",
    ],
)

cc_test(
    name = "sum_test",
    size = "small",
    srcs = ["sum_test.cc"],
    deps = [
        "//bitwise:sum",
        "//third_party:gtest",
        "//third_party:mpc",
    ],
)
