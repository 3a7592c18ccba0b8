"""Adds a wrong program and its corrected form to the corpus."""

load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

def bug_pair(src, faults_on_gpus = False, name = None):
    """Builds a file with and without FIXED, and tests the findings of each.

    Args:
      src: A C or C++ file. Each line that must get a finding ends with
        `// error: KIND ELEMENT` or `// warning: KIND ELEMENT`.
      faults_on_gpus: The wrong form can be recorded only on the CPU.
      name: The wrong program's name. By default, that of the file.
    """
    name = name or src.partition(".")[0]
    for suffix, copts in [("", []), ("_fixed", ["-DFIXED"])]:
        omp_program(
            name = name + suffix,
            srcs = [src],
            copts = copts,
            reproducible = True,
            targets = ["host", "cuda", "hsa"],
        )
    sh_test(
        name = name + "_test",
        size = "medium",
        srcs = ["bugs_test.sh"],
        args = ["$(rootpath %s)" % src, "$(rootpath %s)" % name, "host" if faults_on_gpus else "any"],
        data = [src, name, name + "_fixed", "//ci:shell_test"],
    )
