load("@omprr_sdk//:paths.bzl", "SDK")

sh_test(
    name = "commands_test",
    size = "small",
    srcs = ["commands_test.sh"],
    data = [
        "//ci:shell_test",
        "//corpus:heat",
    ],
)

sh_test(
    name = "newcomer_test",
    size = "medium",
    srcs = ["newcomer_test.sh"],
    args = [SDK],
    data = [
        "//:bazelw",
        "//:demo",
        "//:install",
        "//bazel:toolchain.sh",
        "//ci:shell_test",
        "//corpus:check.h",
        "//corpus:heat.c",
        "//third_party:package_lists",
    ],
)
