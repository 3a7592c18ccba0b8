"""Lays out files as they are installed, so that tests run what users get."""

def _install_tree_impl(ctx):
    outputs = {}
    for target, paths in ctx.attr.files.items():
        source = target.files.to_list()[0]
        for path in paths.split(" "):
            output = ctx.actions.declare_file("prefix/" + path)

            # A link would lead omprr to look for its libraries elsewhere.
            ctx.actions.run_shell(
                command = 'cp "$1" "$2"',
                arguments = [source.path, output.path],
                inputs = [source],
                outputs = [output],
                mnemonic = "InstallFile",
            )
            outputs[path] = output
    executable = outputs[ctx.attr.main]
    return [DefaultInfo(
        files = depset([executable]),
        executable = executable,
        runfiles = ctx.runfiles(outputs.values()),
    ), OutputGroupInfo(tree = depset(outputs.values()), **{
        path.rpartition("/")[2].replace(".", "_"): depset([output])
        for path, output in outputs.items()
    })]

install_tree = rule(
    implementation = _install_tree_impl,
    executable = True,
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Each file's paths under the prefix, with spaces between.",
        ),
        "main": attr.string(doc = "The path of the program that `bazel run` starts."),
    },
)
