"""Adds a self-checking program to the corpus."""

load("//bazel:omp_program.bzl", "omp_program")

def corpus_program(name, src, copts = [], linkopts = []):
    """Builds the program with each LLVM, and tests that it records and replays.

    Args:
      name: The program's name.
      src: Its one C or C++ file. It exits with 0 only if its results are right.
      copts: More compiler flags.
      linkopts: More linker flags.
    """
    for llvm, suffix in [(19, ""), (22, "_llvm22")]:
        omp_program(
            name = name + suffix,
            srcs = [src],
            hdrs = ["//corpus:check.h"],
            copts = copts,
            linkopts = linkopts,
            llvm = llvm,
        )
        native.sh_test(
            name = name + suffix + "_test",
            size = "small",
            srcs = ["//corpus:round_trip_test.sh"],
            args = ["$(rootpath %s)" % (name + suffix)],
            data = [name + suffix, "//ci:shell_test"],
        )
