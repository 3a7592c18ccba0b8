load("@omprr_sdk//:paths.bzl", "LLVM", "SDK")
load("@rules_shell//shell:sh_binary.bzl", "sh_binary")

exports_files([
    "under_sanitizer.sh",
    "replay_test.sh",
    "repositories.bzl",
    "toolchain.sh",
])

filegroup(
    name = "toolchain_scripts",
    srcs = [
        "debian.sh",
        "sdk_layout.sh",
        "toolchain.sh",
    ],
    visibility = ["//:__subpackages__"],
)

sh_binary(
    name = "under_sanitizer",
    srcs = ["under_sanitizer.sh"],
    data = ["sanitizer_exclusions.txt"],
)

genrule(
    name = "tidy_prelude",
    srcs = ["tidy_prelude.h"],
    outs = ["tidy_prelude.pch"],
    # From standard input, since the sandbox's paths do not last.
    cmd = "{0}/bin/clang++ -std=c++20 -isystem {1}/libraries/include -isystem {1}/include -x c++-header - -o $@ <$<".format(
        LLVM[22],
        SDK,
    ),
    tags = ["manual"],
    visibility = ["//visibility:public"],
)
