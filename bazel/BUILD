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
