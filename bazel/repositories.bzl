"""External repositories. All are local: ./bazelw installs what they point at."""

def _sdk_impl(ctx):
    root = ctx.os.environ.get("OMPRR_SDK")
    if not root:
        fail("OMPRR_SDK is not set. Run Bazel through omprr's ./bazelw, which installs the toolchain.")
    ctx.symlink(root + "/include/absl", "abseil/absl")
    ctx.symlink(root + "/include/hsa", "hsa/hsa")
    ctx.symlink(root + "/cuda/include/cuda.h", "cuda/cuda.h")

    # Abseil's archives depend on each other in an order that is not published.
    archives = [str(f) for f in ctx.path(root + "/lib").readdir() if f.basename.startswith("libabsl_")]
    ctx.file("paths.bzl", "SDK = {}\nABSEIL_ARCHIVES = {}\n".format(repr(root), repr(sorted(archives))))
    ctx.symlink(ctx.attr._build_file, "BUILD")

_sdk = repository_rule(
    implementation = _sdk_impl,
    attrs = {"_build_file": attr.label(default = Label("//third_party:sdk.BUILD"))},
    environ = ["OMPRR_SDK"],
)

def _rules_python_impl(ctx):
    ctx.file("python/BUILD")
    ctx.file("python/defs.bzl", "".join([
        "py_{0} = native.py_{0}\n".format(kind)
        for kind in ["binary", "library", "test"]
    ]))

# Bazel's own tools load rules_python, which it would otherwise download.
_rules_python = repository_rule(implementation = _rules_python_impl)

# buildifier: disable=unnamed-macro
def omprr_repositories():
    """Declares the repositories that omprr's BUILD files use."""
    native.local_repository(name = "rules_cc", path = "/usr/share/bazel/rules/cc")
    native.local_repository(name = "bazel_skylib", path = "/usr/share/bazel/tools/skylib")
    _rules_python(name = "rules_python")
    _sdk(name = "omprr_sdk")
