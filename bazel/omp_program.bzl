"""Builds a program with Clang's OpenMP offloading."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@omprr_sdk//:paths.bzl", "LLVM", "PATH", "SDK")

_LLVM_19 = LLVM[19]
_LLVM_22 = LLVM[22]

# What `omprr flags --reproducible` adds.
_REPRODUCIBLE_FLAGS = ["-ffp-contract=off", "-D__nv_sqrtf=__nv_fsqrt_rn"]

_TOOLCHAINS = {
    19: struct(
        root = _LLVM_19,
        flags = [],
        link_flags = ["-Wl,-rpath,%s/lib" % _LLVM_19],
    ),
    # Debian's LLVM 22 runs on LLVM 19's libomp, and the two -dev packages
    # conflict, so omp.h and -lomp come from 19 too.
    22: struct(
        root = _LLVM_22,
        flags = ["-idirafter", _LLVM_19 + "/lib/clang/19/include"],
        link_flags = ["-L%s/lib" % _LLVM_22, "-L%s/lib" % _LLVM_19],
    ),
}

# Now and then Clang 19 emits the kernel that runs NVIDIA's constructors or
# destructors as a plain function, which no driver can launch.
_COMPILE = """
output=$1
shift
for _ in 1 2 3 4 5; do
  "$@" || exit
  grep -q -a -E '[.]func nvptx[$]device[$](init|fini)' "$output" || exit 0
done
echo "$output: Clang made no kernel for the constructors or destructors in five tries" >&2
exit 1
"""

def _offload_flags(targets):
    triples = []
    flags = []
    for target in targets:
        if target == "host":
            triples.append("x86_64-pc-linux-gnu")
            continue
        if target.startswith("sm_"):
            triple = "nvptx64-nvidia-cuda"
            flags.append("--cuda-path=%s/cuda" % SDK)
            flags.append("--libomptarget-nvptx-bc-path=%s/lib" % _LLVM_19)
        elif target.startswith("gfx"):
            triple = "amdgcn-amd-amdhsa"
            flags.append("--rocm-device-lib-path=%s/lib/amdgcn/bitcode" % SDK)
        else:
            fail("unknown offload target %r: use host, sm_NN or gfxNNN" % target)
        if triple not in triples:
            triples.append(triple)
        flags += ["-Xopenmp-target=" + triple, "--offload-arch=" + target]
    return ["-fopenmp"] + (["-fopenmp-targets=" + ",".join(triples)] if triples else []) + flags

def _targets(ctx):
    """Replaces "cuda" and "hsa" with the architectures that //corpus:gpus names."""
    gpus = ctx.attr._gpus[BuildSettingInfo].value.split(",")
    prefixes = {"cuda": "sm_", "hsa": "gfx"}
    targets = []
    for target in ctx.attr.targets:
        targets += [gpu for gpu in gpus if gpu.startswith(prefixes[target])] if target in prefixes else [target]
    return targets

def _omp_program_impl(ctx):
    toolchain = _TOOLCHAINS[ctx.attr.llvm]
    is_cxx = any([source.extension != "c" for source in ctx.files.srcs])
    output = ctx.actions.declare_file(ctx.label.name)

    args = ctx.actions.args()
    args.add(output)
    args.add("%s/bin/%s" % (toolchain.root, "clang++" if is_cxx else "clang"))

    # Another workspace chooses its own warnings.
    is_ours = ctx.label.workspace_name == Label("//:omprr").workspace_name
    args.add_all(["-O2"] + (["-Wall", "-Wextra", "-Werror"] if is_ours else []))
    args.add_all(["-Wno-unknown-cuda-version", "-iquote", "."])
    args.add_all(["-std=c++20"] if is_cxx else [])
    args.add_all(ctx.files.hdrs, map_each = _include_flag, uniquify = True)
    args.add_all(_offload_flags(_targets(ctx)) + toolchain.flags)
    args.add_all(_REPRODUCIBLE_FLAGS if ctx.attr.reproducible or ctx.attr.bitwise else [])
    args.add_all([file for file in ctx.files.bitwise if file.extension == "cfg"], format_each = "--config=%s")
    args.add_all(ctx.files.plugin[:1], format_each = "-fpass-plugin=%s")
    args.add_all([ctx.attr.debug_info] + ctx.attr.copts)
    args.add_all(ctx.files.srcs)
    for library in ctx.files.libraries:
        args.add_all(["-L" + library.dirname, "-l:" + library.basename])
        depth = output.short_path.count("/")
        folder = library.short_path.rpartition("/")[0]
        args.add("-Wl,-rpath,$ORIGIN/" + "../" * depth + folder)
    if ctx.files.libraries:
        # A sanitized library needs its runtime, and ld looks for a library's run path under the sysroot.
        args.add("-Wl,-rpath-link,%s/lib/clang/19/lib/linux" % _LLVM_19)
    args.add_all(toolchain.link_flags + ctx.attr.linkopts + ["-lm", "-o", output])

    ctx.actions.run_shell(
        command = _COMPILE,
        arguments = [args],
        inputs = ctx.files.srcs + ctx.files.hdrs + ctx.files.libraries + ctx.files.plugin + ctx.files.bitwise,
        outputs = [output],
        env = {"PATH": toolchain.root + "/bin:" + PATH},
        mnemonic = "OmpProgram",
        progress_message = "Building offload program %{label}",
    )
    return [DefaultInfo(
        files = depset([output]),
        executable = output,
        runfiles = ctx.runfiles(ctx.files.libraries),
    )]

def _include_flag(header):
    return "-I" + header.dirname

omp_program = rule(
    doc = "Compiles and links C or C++ sources with an image for each offload target.",
    implementation = _omp_program_impl,
    executable = True,
    attrs = {
        "bitwise": attr.label(doc = "//bitwise, for what `omprr flags --bitwise` does."),
        "copts": attr.string_list(),
        "debug_info": attr.string(default = "-g", values = ["-g", "-gline-tables-only", "-g0"]),
        "hdrs": attr.label_list(allow_files = True),
        "libraries": attr.label_list(allow_files = True, doc = "Shared libraries to link."),
        "linkopts": attr.string_list(),
        "llvm": attr.int(default = 19, values = _TOOLCHAINS.keys()),
        "plugin": attr.label(doc = "//replayer/explain/plugin, for what `omprr flags --explain` does."),
        "reproducible": attr.bool(doc = "Adds the flags of `omprr flags --reproducible`."),
        "srcs": attr.label_list(allow_files = [".c", ".cc", ".cpp", ".cxx"], mandatory = True),
        "targets": attr.string_list(default = ["host"], doc = "Any of host, cuda, hsa, sm_NN and gfxNNN."),
        "_gpus": attr.label(default = "//corpus:gpus"),
    },
)
