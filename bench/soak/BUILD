load("@rules_shell//shell:sh_binary.bzl", "sh_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

omp_program(
    name = "subject",
    srcs = ["subject.c"],
    linkopts = ["-Wl,--export-dynamic-symbol=pwrite"],
)

DATA = [
    ":subject",
    "//ci:shell_test",
]

sh_binary(
    name = "soak",
    srcs = ["soak.sh"],
    data = DATA,
    visibility = ["//ci:__pkg__"],
)

sh_test(
    name = "soak_test",
    size = "medium",
    srcs = ["soak.sh"],
    args = ["24"],
    data = DATA,
    # It replaces LD_PRELOAD, and ThreadSanitizer's runtime must come first.
    tags = ["no_tsan"],
)
