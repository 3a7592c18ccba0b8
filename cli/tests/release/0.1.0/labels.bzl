"""The Bazel labels and the scripts that release 0.1.0 documented."""

LABELS = [
    "//:demo",
    "//:install",
    "//:omprr",
    "//:tool",
    "//ci:bench",
    "//ci:gpu_bundle",
    "//ci:pipeline_test",
    "//ci:soak",
    "//corpus:gpus",
    "//packaging:deb",
    "//packaging:tarball",
    "//sim/cuda:libcuda.so",
    "//sim/cuda:libcuda.so.1",
    "//sim/hsa:libhsa-runtime64.so",
    "//sim/hsa:libhsa-runtime64.so.1",
]

FILES = [
    "//:.bazelrc",
    "//:.ci/run",
    "//:bazelw",
    "//:defs.bzl",
    "//bazel:repositories.bzl",
    "//ci:fresh_clone.sh",
    "//ci:fuzz.sh",
    "//ci:github-workflow.yml",
    "//ci:lint.sh",
    "//ci:pipeline.sh",
    "//ci:slurm.sh",
]
