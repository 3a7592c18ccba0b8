load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:omp_program.bzl", "omp_program")

package(default_visibility = ["//ci:__pkg__"])

GPUS = [
    "cuda",
    "hsa",
]

cc_binary(
    name = "driver",
    srcs = ["driver.cc"],
    deps = [
        "//formats/image:images",
        "//runtime:image_choice",
        "//runtime:plugin_loader",
        "//runtime/survey:gpu_survey",
    ],
)

omp_program(
    name = "launches",
    srcs = ["launches.c"],
    hdrs = ["//corpus:check.h"],
    copts = ["-fopenmp-extensions"],
    targets = GPUS,
)

omp_program(
    name = "instructions",
    srcs = [
        "instructions.c",
    ],
    hdrs = ["operands.h"],
    targets = GPUS,
)

omp_program(
    name = "maths",
    srcs = ["maths.c"],
    hdrs = ["operands.h"],
    targets = GPUS,
)

omp_program(
    name = "maths_bitwise",
    srcs = ["maths.c"],
    hdrs = ["operands.h"],
    bitwise = "//bitwise",
    targets = ["host"] + GPUS,
)

# With no image for the CPU, a plain run takes the GPU.
omp_program(
    name = "solvers",
    srcs = ["//bench:solvers.c"],
    targets = GPUS,
)

omp_program(
    name = "gpu_subject",
    srcs = ["//replayer/tests:gpu_subject.c"],
    targets = GPUS,
)

filegroup(
    name = "probes",
    srcs = [
        "steps.sh",
        ":driver",
        ":gpu_subject",
        ":instructions",
        ":launches",
        ":maths",
        ":maths_bitwise",
        ":solvers",
        "//bench:stages",
        "//ci/probes/ptx:ptx_forms",
        "//recorder/tests:other_allocators_1",
    ],
)
