package(default_visibility = ["//:__pkg__"])

exports_files([
    "copy_tree.sh",
    "omprr-config.cmake",
])

genrule(
    name = "described",
    srcs = [
        "completion.awk",
        "completion.bash",
        "describe.sh",
        "help.awk",
        "man_page.awk",
        "omprr.pc.in",
        "version.sh",
        "write_version.cmake",
        # As a tool, it would be built a second time.
        "//:command",
    ],
    outs = [
        "omprr-config-version.cmake",
        "omprr.1",
        "omprr.bash",
        "omprr.pc",
    ],
    cmd = "$(location describe.sh) $(location //:command) $(RULEDIR)",
)

filegroup(
    name = "packing",
    srcs = [
        "control.in",
        "copy_tree.sh",
        "make_package.sh",
        "version.sh",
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
