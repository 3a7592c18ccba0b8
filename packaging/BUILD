load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")

package(default_visibility = ["//:__pkg__"])

exports_files([
    "copy_tree.sh",
    "omprr-config.cmake",
    "omprr-replay-test.cmake",
])

cc_binary(
    name = "describe_command",
    srcs = [
        "completion.cc",
        "completion.h",
        "describe_command.cc",
        "man_page.cc",
        "man_page.h",
    ],
    deps = [
        "//cli:command_line",
        "//runtime:backends",
        "//third_party:abseil",
    ],
)

genrule(
    name = "described",
    srcs = [
        "completion.bash",
        "describe.sh",
        "omprr-config-version.cmake.in",
        "omprr.pc.in",
        # As a tool, it would be built a second time.
        ":describe_command",
    ],
    outs = [
        "omprr-config-version.cmake",
        "omprr.1",
        "omprr.bash",
        "omprr.pc",
    ],
    cmd = "$(location describe.sh) $(location :describe_command) $(RULEDIR)",
)

filegroup(
    name = "packing",
    srcs = [
        "control.in",
        "copy_tree.sh",
        "make_package.sh",
    ],
)

[
    genrule(
        name = name,
        srcs = [
            "make_package.sh",
            ":packing",
            "//:omprr",
            "//:tree",
        ],
        outs = [file],
        cmd = "$(location make_package.sh) $$(dirname $$(dirname $(location //:omprr))) $@",
        visibility = ["//cli/tests/release:__pkg__"],
    )
    for name, file in {
        "deb": "omprr.deb",
        "tarball": "omprr.tar.gz",
    }.items()
]

sh_test(
    name = "package_test",
    size = "medium",
    srcs = ["package_test.sh"],
    data = [
        ":deb",
        ":packing",
        ":tarball",
        "//:install",
        "//ci:shell_test",
    ],
    # A package must need only the libraries that it declares.
    tags = ["no_sanitizer"],
)

filegroup(
    name = "old_glibc",
    srcs = [
        "old_glibc.sh",
        ":tarball",
    ],
    visibility = ["//ci/toolchains:__pkg__"],
)

sh_test(
    name = "old_glibc_test",
    size = "small",
    srcs = ["old_glibc_test.sh"],
    data = [
        ":old_glibc",
        "//ci:shell_test",
        "//corpus:structs",
    ],
    tags = ["no_sanitizer"],
)
