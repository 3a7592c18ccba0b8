"""The repository of the toolchain that bazel/toolchain.sh unpacks."""

_LINKS = {
    "abseil/absl": "include/absl",
    "cuda/cuda.h": "cuda/include/cuda.h",
    "files/libomp.so": "portable/lib/libomp.so",
    "files/newlib.tar.xz": "debian/usr/src/newlib/newlib-3.3.0.tar.xz",
    "hsa/hsa": "include/hsa",
    "llvm19/llvm": "debian/usr/include/llvm-19/llvm",
    "llvm19/llvm-c": "debian/usr/include/llvm-c-19/llvm-c",
    "llvm22/llvm": "debian/usr/include/llvm-22/llvm",
    "llvm22/llvm-c": "debian/usr/include/llvm-c-22/llvm-c",
    "protobuf": "sources/protobuf/src",
    "re2/re2": "sources/re2/re2",
    "re2/util": "sources/re2/util",
}

_PATHS = """
SDK = {sdk}
DEBIAN = SDK + "/debian"
LLVM = {{version: DEBIAN + "/usr/lib/llvm-%d" % version for version in [19, 22]}}
PATH = "{{0}}/compilers:{{0}}/programs:/usr/bin:/bin".format(SDK)
ROOT = Label(":BUILD").workspace_root
ABSEIL_ARCHIVES = {archives}
"""

def _unpack(ctx):
    """Does what ./bazelw would have, for a Bazel that was started without it."""
    ctx.report_progress("Unpacking omprr's toolchain")
    script = 'set -euo pipefail; source "$0"; ensure_toolchain build; echo -n "$OMPRR_SDK"'
    result = ctx.execute(["bash", "-c", script, ctx.path(ctx.attr._script)], timeout = 3600)
    if result.return_code != 0:
        fail(result.stderr)
    return result.stdout

def _sdk_impl(ctx):
    root = ctx.os.environ.get("OMPRR_SDK") or _unpack(ctx)
    for link, target in _LINKS.items():
        ctx.symlink(root + "/" + target, link)

    # Abseil's archives depend on each other in an order that is not published.
    archives = [str(f) for f in ctx.path(root + "/lib").readdir() if f.basename.startswith("libabsl_")]
    ctx.file("paths.bzl", _PATHS.format(sdk = repr(root), archives = repr(sorted(archives))))
    ctx.symlink(ctx.attr._build_file, "BUILD")

sdk = repository_rule(
    implementation = _sdk_impl,
    attrs = {
        "_build_file": attr.label(default = Label("//third_party:sdk.BUILD")),
        "_script": attr.label(default = Label("//bazel:toolchain.sh")),
    },
    environ = ["OMPRR_CACHE", "OMPRR_SDK"],
)
