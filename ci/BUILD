load("@rules_shell//shell:sh_library.bzl", "sh_library")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//:defs.bzl", "omprr_capture", "omprr_program", "omprr_replay_test")
load("//bazel:omp_program.bzl", "omp_program")

alias(
    name = "bench",
    actual = "//bench",
    visibility = ["//cli/tests/release:__pkg__"],
)

alias(
    name = "soak",
    actual = "//bench/soak",
    visibility = ["//cli/tests/release:__pkg__"],
)

sh_library(
    name = "shell_test",
    srcs = ["shell_test.sh"],
    data = ["//:omprr"],
    visibility = ["//:__subpackages__"],
)

exports_files([
    "demo.sh",
    "fresh_clone.sh",
    "fuzz.sh",
    "github-workflow.yml",
    "install.sh",
    "lint.sh",
    "pipeline.sh",
    "slurm.sh",
])

genrule(
    name = "gpu_bundle",
    srcs = [
        "make_gpu_bundle.sh",
        "run_gpu_bundle.sh",
        "//:omprr",
        "//:tree",
        "//ci/probes",
        "//corpus:programs",
    ],
    outs = ["omprr-gpu-bundle.tar.xz"],
    cmd = "$(location make_gpu_bundle.sh) $@ $(location //:omprr) $(location run_gpu_bundle.sh) $(locations //corpus:programs) $(locations //ci/probes)",
    visibility = ["//cli/tests/release:__pkg__"],
)

omp_program(
    name = "libhide_llvm.so",
    testonly = True,
    srcs = ["hide_llvm.c"],
    copts = [
        "-fPIC",
        "-fno-openmp",
        "-shared",
    ],
    targets = [],
)

sh_test(
    name = "gpu_bundle_test",
    size = "medium",
    srcs = ["gpu_bundle_test.sh"],
    data = [
        ":gpu_bundle",
        ":libhide_llvm.so",
        ":shell_test",
        "//corpus:heat",
    ],
    # A bundle is a release, for machines that have no sanitizer runtime.
    tags = ["no_sanitizer"],
)

sh_test(
    name = "pipeline_test",
    size = "medium",
    srcs = ["pipeline_test.sh"],
    data = [
        "contraction.policy",
        "pipeline.sh",
        "slurm.sh",
        ":shell_test",
        "//bazel:replay_test.sh",
        "//corpus:contraction",
        "//corpus:contraction_reproducible",
    ],
    visibility = ["//cli/tests/release:__pkg__"],
)

# It downloads Slurm, so it is not among the default tests.
sh_test(
    name = "real_slurm_test",
    size = "large",
    srcs = ["real_slurm_test.sh"],
    data = [
        "pipeline.sh",
        "slurm.sh",
        ":shell_test",
        "//corpus:contraction",
        "//corpus:contraction_reproducible",
    ],
    tags = [
        "local",
        "manual",
        "no_sanitizer",
    ],
)

# The exported rules, as docs/reference/ci.md shows them.

omprr_program(
    name = "shock_tube",
    srcs = ["//corpus:shock_tube.c"],
    hdrs = ["//corpus:check.h"],
)

omprr_capture(
    name = "shock_tube_capture",
    options = [
        "--launches",
        "all",
    ],
    program = ":shock_tube",
)

omprr_replay_test(
    name = "shock_tube_test",
    size = "small",
    capture = ":shock_tube_capture",
    shard_count = 2,
)

# Only the policy lets the CPU pass with a capture from a GPU that fuses.
omprr_capture(
    name = "fused_capture",
    backend = "cuda",
    program = "//corpus:contraction",
)

omprr_replay_test(
    name = "policy_test",
    size = "small",
    backends = ["host"],
    capture = ":fused_capture",
    options = [
        "--kernel",
        "^axpy_l[0-9]+$",
    ],
    policy = "contraction.policy",
)

# Only the other build lets a GPU pass with a capture from the CPU.
omprr_capture(
    name = "unfused_capture",
    program = "//corpus:contraction",
)

omprr_replay_test(
    name = "image_test",
    size = "small",
    backends = ["hsa"],
    capture = ":unfused_capture",
    image = "//corpus:contraction_reproducible",
)
