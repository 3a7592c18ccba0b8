load("@rules_cc//cc:defs.bzl", "cc_binary")

package(default_visibility = ["//:__pkg__"])

# Clang loads these, and has no sanitizer's runtime.
UNSANITIZED = ["-fno-sanitize=all"]

# A configuration's --linkopt comes last, so it would undo the option above.
NO_RUNTIME = ["-fno-sanitize-link-runtime"]

VERSIONS = [
    19,
    22,
]

cc_binary(
    name = "libomprr_explain.so",
    srcs = ["dispatch.cc"],
    copts = UNSANITIZED,
    linkopts = NO_RUNTIME,
    linkshared = True,
)

# LLVM's symbols come from the Clang that loads it.
[
    cc_binary(
        name = "libomprr_llvm%d.so" % version,
        srcs = glob(
            [
                "*.cc",
                "*.h",
            ],
            exclude = ["dispatch.cc"],
        ) + ["//replayer/explain/trace:job_proto_sources"],
        copts = UNSANITIZED + [
            # It is compiled twice, and LLVM does nearly all of its work.
            "-O0",
            "-U_FORTIFY_SOURCE",
            "-fno-exceptions",
            "-fvisibility-inlines-hidden",
        ],
        linkopts = NO_RUNTIME,
        linkshared = True,
        tags = [] if version == VERSIONS[0] else ["no_tidy"],
        deps = [
            "//replayer/explain/trace:protocol",
            "//third_party:llvm%d_headers" % version,
            "//third_party:protobuf_lite",
            "//third_party:zstd",
        ],
    )
    for version in VERSIONS
]

# Clang is given the first, which finds the others beside it.
filegroup(
    name = "plugin",
    srcs = ["libomprr_explain.so"] + ["libomprr_llvm%d.so" % version for version in VERSIONS],
    visibility = ["//visibility:public"],
)
