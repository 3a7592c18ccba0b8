"""External repositories for a WORKSPACE file. All are local: ./bazelw unpacks what they point at."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(":sdk.bzl", "sdk")

def _debian_rules_impl(ctx):
    root = ctx.os.environ.get("OMPRR_SDK")
    if not root:
        fail("OMPRR_SDK is not set. Run Bazel through omprr's ./bazelw, which unpacks the toolchain.")
    for entry in ctx.path(root + "/debian/usr/share/bazel/" + ctx.attr.folder).readdir():
        ctx.symlink(entry, entry.basename)

_debian_rules = repository_rule(
    implementation = _debian_rules_impl,
    attrs = {"folder": attr.string()},
    environ = ["OMPRR_SDK"],
)

def _built_in_rules_impl(ctx):
    for file, names in ctx.attr.files.items():
        ctx.file(file.partition("/")[0] + "/BUILD")
        ctx.file(file, "".join(["{0} = native.{0}\n".format(name) for name in names]))

# Bazel 7 has these rules built in, and would download the files that name them.
_built_in_rules = repository_rule(
    implementation = _built_in_rules_impl,
    attrs = {"files": attr.string_list_dict()},
)

# buildifier: disable=unnamed-macro
def omprr_repositories():
    """Declares the repositories that omprr's BUILD files use."""
    _debian_rules(name = "rules_cc", folder = "rules/cc")
    _debian_rules(name = "bazel_skylib", folder = "tools/skylib")
    _built_in_rules(name = "rules_python", files = {"python/defs.bzl": ["py_binary", "py_library", "py_test"]})
    maybe(
        _built_in_rules,
        name = "rules_shell",
        files = {"shell/%s.bzl" % name: [name] for name in ["sh_binary", "sh_library", "sh_test"]},
    )
    sdk(name = "omprr_sdk")
