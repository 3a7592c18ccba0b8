load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

JIT = "-fopenmp-target-jit"

EVERY_TARGET = [
    "host",
    "sm_90",
    "gfx90a",
]

PROGRAMS = {
    "edited": (
        EVERY_TARGET,
        ["-DEDITED"],
    ),
    "edited_jit": (
        EVERY_TARGET,
        [
            "-DEDITED",
            "-DSTEP=2",
            JIT,
        ],
    ),
    "jit": (
        [
            "sm_90",
            "gfx90a",
        ],
        [JIT],
    ),
    "original": (EVERY_TARGET, []),
}

[
    omp_program(
        name = name,
        srcs = ["subject.c"],
        copts = copts,
        targets = targets,
    )
    for name, (targets, copts) in PROGRAMS.items()
]

omp_program(
    name = "virtual_calls_jit",
    srcs = ["//corpus:virtual_calls.cc"],
    hdrs = ["//corpus:check.h"],
    copts = [JIT],
    targets = [
        "sm_90",
        "gfx90a",
    ],
)

[
    sh_test(
        name = name,
        size = "medium",
        srcs = [name + ".sh"],
        data = programs + [
            "common.sh",
            "subject.c",
            "//ci:shell_test",
        ],
    )
    for name, programs in {
        "images_test": [
            "edited",
            "edited_jit",
            "original",
        ],
        "jit_test": [
            "edited_jit",
            "jit",
            "original",
            "virtual_calls_jit",
        ],
    }.items()
]
