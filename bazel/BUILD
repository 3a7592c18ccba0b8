load("@omprr_sdk//:paths.bzl", "SDK")

exports_files([
    "under_sanitizer.sh",
    "replay_test.sh",
    "repositories.bzl",
    "toolchain.sh",
])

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
    cmd = "/usr/lib/llvm-22/bin/clang++ -std=c++20 -isystem %s/include -x c++-header - -o $@ <$<" % SDK,
    tags = ["manual"],
    visibility = ["//visibility:public"],
)
