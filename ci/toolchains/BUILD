load("@rules_shell//shell:sh_test.bzl", "sh_test")

package(default_visibility = ["//:__subpackages__"])

exports_files(["use.sh"])

# ci/toolchains.sh runs the tests that have a suite's tag.
[
    sh_test(
        name = suite + "_test",
        size = "medium",
        srcs = [suite + "_test.sh"],
        data = data + [
            "use.sh",
            "//ci:shell_test",
            "//corpus:sources",
        ],
        tags = [
            "manual",
            "toolchain",
            suite,
        ],
    )
    for suite, data in {
        "clang23": ["dynamic_shared.c"],
        "flang22": [],
        "old_glibc": ["//packaging:old_glibc"],
    }.items()
]
