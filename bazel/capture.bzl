"""Records a program as a build step."""

load("@omprr_sdk//:paths.bzl", "PATH")

def _capture_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".omprr")
    args = ctx.actions.args()

    # Set by --config=asan and --config=tsan.
    sanitizer = ctx.var.get("omprr_sanitizer")
    args.add_all([sanitizer, ctx.file._pipeline] if sanitizer else [])
    args.add_all(["record", ctx.attr.mode, ctx.attr.backend, output])
    args.add_all(ctx.attr.options + ["--", ctx.executable.program])
    args.add_all([ctx.expand_location(argument, ctx.attr.data) for argument in ctx.attr.arguments])
    ctx.actions.run(
        executable = ctx.file._under_sanitizer if sanitizer else ctx.file._pipeline,
        arguments = [args],
        inputs = depset(ctx.files.data, transitive = [
            ctx.attr._omprr[DefaultInfo].default_runfiles.files,
            ctx.attr.program[DefaultInfo].default_runfiles.files,
        ]),
        tools = [ctx.executable.program, ctx.file._pipeline],
        outputs = [output],
        env = {"PATH": PATH} | ctx.attr.env | {"OMPRR": ctx.executable._omprr.path},
        mnemonic = "OmprrRecord",
        progress_message = "Recording %{label}",
    )
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

capture = rule(
    doc = "See omprr_capture in //:defs.bzl.",
    implementation = _capture_impl,
    attrs = {
        "arguments": attr.string_list(),
        "backend": attr.string(values = ["host", "cuda", "hsa"]),
        "data": attr.label_list(allow_files = True),
        "env": attr.string_dict(),
        "mode": attr.string(values = ["hardware", "simulated"]),
        "options": attr.string_list(),
        "program": attr.label(executable = True, cfg = "target", allow_files = True, mandatory = True),
        # As the tests use it, so that it is built only once.
        "_omprr": attr.label(default = "//:tool", executable = True, cfg = "target"),
        "_pipeline": attr.label(default = "//ci:pipeline.sh", allow_single_file = True),
        "_under_sanitizer": attr.label(default = "//bazel:under_sanitizer.sh", allow_single_file = True),
    },
)
