"""Runs clang-tidy as Bazel actions, so that unchanged files come from the cache."""

load("@omprr_sdk//:paths.bzl", "DEBIAN", "LLVM", "PATH", "SDK")

def _tidy(ctx, source, inputs, flags):
    stamp = ctx.actions.declare_file("%s.tidy/%s.ok" % (ctx.label.name, source.short_path))
    ctx.actions.run_shell(
        # The count of warnings suppressed in system headers is noise.
        command = 'stamp=$1; shift; report=$(clang-tidy-22 "$@" 2>&1) || { echo "$report"; exit 1; }; touch "$stamp"',
        arguments = [stamp.path, "--quiet", "--config-file=" + ctx.file._config.path, source.path, "--"] + flags,
        inputs = depset([source, ctx.file._config], transitive = [inputs]),
        outputs = [stamp],
        env = {"PATH": PATH},
        mnemonic = "ClangTidy",
        progress_message = "clang-tidy " + source.short_path,
    )
    return stamp

def _clang_tidy_impl(target, ctx):
    # Aliases lead to the libraries that are built from source.
    if "no_tidy" in ctx.rule.attr.tags or target.label.workspace_name:
        return []
    elif ctx.rule.kind == "omp_program":
        inputs = depset(ctx.rule.files.hdrs)
        flags = ["-fopenmp", "-iquote", "."] + ["-I" + header.dirname for header in ctx.rule.files.hdrs]
    elif CcInfo in target and hasattr(ctx.rule.files, "srcs"):
        contexts = [dep[CcInfo].compilation_context for dep in [target] + getattr(ctx.rule.attr, "implementation_deps", [])]
        context = cc_common.merge_compilation_contexts(compilation_contexts = contexts)
        inputs = context.headers
        flags = ["-D" + define for define in context.defines.to_list() + contexts[0].local_defines.to_list()]
        flags += ["-iquote" + path for path in context.quote_includes.to_list()]
        flags += ["-isystem" + path for path in context.system_includes.to_list()]
        flags += ["-I" + path for path in context.includes.to_list()]

        # Other options may not fit the precompiled headers.
        if not ctx.rule.attr.copts:
            inputs = depset([ctx.file._prelude], transitive = [inputs])
            flags += ["-include-pch", ctx.file._prelude.path, "-Xclang", "-fno-validate-pch"]
    else:
        return []

    # Only LLVM 19's OpenMP headers are installed.
    flags += ["-idirafter", LLVM[19] + "/lib/clang/19/include"]
    flags += ["--sysroot=" + DEBIAN, "-isystem", SDK + "/libraries/include"]
    flags += ["-std=c++20"] + ctx.rule.attr.copts
    sources = [file for file in ctx.rule.files.srcs if file.is_source and file.extension == "cc"]
    return [OutputGroupInfo(tidy = depset([_tidy(ctx, source, inputs, flags) for source in sources]))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_prelude": attr.label(default = "//bazel:tidy_prelude", allow_single_file = True),
    },
)
