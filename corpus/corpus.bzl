"""Adds a self-checking program to the corpus."""

load("//bazel:omp_program.bzl", "omp_program")

def _round_trip_test(name, program, backend):
    native.sh_test(
        name = name,
        size = "small",
        srcs = ["//corpus:round_trip_test.sh"],
        args = ["$(rootpath %s)" % program, backend],
        data = [program, "//ci:shell_test"],
    )

def corpus_program(name, src, backends = ["host", "cuda", "hsa"], copts = [], linkopts = []):
    """Builds a program, and tests that it records and replays on each backend.

    Args:
      name: The program's name.
      src: Its one C or C++ file. It exits with 0 only if its results are right.
      backends: Where it can run. GPUs are simulated.
      copts: More compiler flags.
      linkopts: More linker flags.
    """
    common = dict(srcs = [src], hdrs = ["//corpus:check.h"], copts = copts, linkopts = linkopts)
    omp_program(name = name, targets = backends, tags = ["corpus"], **common)
    for backend in backends:
        _round_trip_test("%s_%s_test" % (name, backend), name, backend)

    # Debian's LLVM 22 has no device runtime for GPUs.
    if "host" in backends:
        omp_program(name = name + "_llvm22", llvm = 22, **common)
        _round_trip_test(name + "_llvm22_test", name + "_llvm22", "host")

def corpus_list(name):
    """Gathers the programs declared so far, with a list of each one's backends.

    Args:
      name: A filegroup of the programs. The list is <name>.txt.
    """
    programs = [rule for rule in native.existing_rules().values() if "corpus" in rule["tags"]]
    lines = [" ".join([rule["name"]] + list(rule["targets"])) for rule in programs]
    native.genrule(
        name = name + "_list",
        outs = [name + ".txt"],
        cmd = "printf '%%s\\n' '%s' >$@" % "' '".join(lines),
    )
    native.filegroup(name = name, srcs = [rule["name"] for rule in programs] + [name + ".txt"])
