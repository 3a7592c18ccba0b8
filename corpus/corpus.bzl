"""Adds a self-checking program to the corpus."""

load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

_BACKENDS = ["host", "cuda", "hsa"]
_KINDS = ["exact", "vendor_dependent", "nondeterministic"]

def _round_trip_test(name, program, backend, env):
    sh_test(
        name = name,
        size = "small",
        srcs = ["//corpus:round_trip_test.sh"],
        args = ["$(rootpath %s)" % program, backend],
        data = [program, "//ci:shell_test"],
        env = env,
    )

def _toolchain_test(name, toolchain, src, backends, env, omprr_flags, flags = []):
    """A test that ci/toolchains.sh runs, with a compiler that it fetches."""
    sh_test(
        name = "%s_%s_test" % (name, toolchain),
        size = "medium",
        srcs = ["//corpus:toolchain_test.sh"],
        args = [toolchain, "$(rootpath %s)" % src, "'%s'" % " ".join(backends), "'%s'" % omprr_flags] + flags,
        data = [src, "//ci:shell_test", "//ci/toolchains:use.sh", "//corpus:check.h", "//corpus:round_trip_test.sh"],
        env = env,
        tags = ["manual", "toolchain", toolchain],
    )

def fortran_program(name):
    """Tests fortran/<name>.f90, which gives the same bits on both GPUs."""
    _toolchain_test(name, "flang22", "fortran/%s.f90" % name, ["cuda", "hsa"], {"KIND": "exact"}, "--reproducible")

def corpus_program(
        name,
        src,
        kind = "exact",
        difference = "",
        cause = "",
        backends = _BACKENDS,
        cannot_cross = "",
        incomplete_on = {},
        not_with = {},
        reproducible = True,
        copts = [],
        linkopts = []):
    """Builds a program, and tests that a capture from each backend replays on each.

    Args:
      name: The program's name.
      src: Its one C or C++ file. It exits with 0 only if its results are right.
      kind: exact (the same bits everywhere), vendor_dependent (the same bits on
        one device) or nondeterministic (the bits depend on the schedule).
      difference: The kind of difference that a vendor_dependent program must show.
      cause: The kind of cause that `omprr explain` must confirm for it.
      backends: Where it can run. GPUs are simulated.
      cannot_cross: Why `backends` leaves one out.
      incomplete_on: Backends where a capture from another has a launch that is
        incomplete, each with text that the reason must hold.
      not_with: For ci/toolchains.sh: the backends to leave out with a toolchain.
      reproducible: Whether to use the flags of `omprr flags --reproducible`.
      copts: More compiler flags.
      linkopts: More linker flags.
    """
    if kind not in _KINDS:
        fail("%s: kind must be one of %s" % (name, ", ".join(_KINDS)))
    if (kind == "vendor_dependent") != bool(difference and cause):
        fail("%s: a vendor_dependent program names its difference and its cause, and no other does" % name)
    if (backends != _BACKENDS) != bool(cannot_cross):
        fail("%s: a program that leaves out a backend says why in cannot_cross, and no other does" % name)
    if kind == "exact" and not reproducible:
        fail("%s: an exact program is built with the reproducible flags" % name)

    common = dict(
        srcs = [src],
        hdrs = ["//corpus:check.h"],
        copts = copts,
        linkopts = linkopts,
        reproducible = reproducible,
    )
    tags = ["corpus", kind] + ["incomplete_on_" + backend for backend in incomplete_on]
    plugin = "//replayer/explain/plugin" if cause else None
    omp_program(name = name, targets = backends, tags = tags, plugin = plugin, **common)
    env = {"DIFFERENCE": difference, "CAUSE": cause, "KIND": kind}
    env |= {"INCOMPLETE_ON_" + other: reason for other, reason in incomplete_on.items()}
    for backend in backends:
        others = " ".join([other for other in backends if other != backend])
        _round_trip_test("%s_%s_test" % (name, backend), name, backend, env | {"OTHER_BACKENDS": others})

    for toolchain in ["clang22", "clang22_lto", "clang23"]:
        # `explain` has no plugin for LLVM 23.
        explains = cause and toolchain != "clang23"
        omprr_flags = ("--reproducible" if reproducible else "") + (" --explain" if explains else "")
        toolchain_env = env | {"CAUSE": cause if explains else ""}
        served = [backend for backend in backends if backend not in not_with.get(toolchain, [])]
        _toolchain_test(name, toolchain, src, served, toolchain_env, omprr_flags, copts + linkopts)

    # Debian's LLVM 22 has no device runtime for GPUs, and only a simulator can
    # be made to change its schedule.
    if "host" in backends and kind != "nondeterministic":
        omp_program(name = name + "_llvm22", llvm = 22, **common)
        _round_trip_test(name + "_llvm22_test", name + "_llvm22", "host", {"KIND": kind})

def corpus_list(name):
    """Gathers the programs declared so far, with a list of each one's tags and backends.

    Args:
      name: A filegroup of the programs. The list is <name>.txt.
    """
    programs = [rule for rule in native.existing_rules().values() if "corpus" in rule["tags"]]
    lines = [
        " ".join([rule["name"]] + [",".join(sorted([tag for tag in rule["tags"] if tag != "corpus"]))] + list(rule["targets"]))
        for rule in programs
    ]
    native.genrule(
        name = name + "_list",
        outs = [name + ".txt"],
        cmd = "printf '%%s\\n' '%s' >$@" % "' '".join(lines),
    )
    native.filegroup(name = name, srcs = [rule["name"] for rule in programs] + [name + ".txt"])
