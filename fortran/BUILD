load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")

exports_files(["ptxas.sh"])

# LLVM's symbols come from the Flang that loads it, which has no sanitizer's runtime.
cc_binary(
    name = "libomprr_flang22.so",
    srcs = [
        "lines.cc",
        "lines.h",
        "plugin.cc",
        "signature.cc",
        "signature.h",
        "//formats/image:type_proto_sources",
    ],
    copts = [
        "-fno-sanitize=all",
        "-O0",
        "-U_FORTIFY_SOURCE",
        "-fno-exceptions",
        "-fvisibility-inlines-hidden",
    ],
    linkopts = ["-fno-sanitize-link-runtime"],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//third_party:llvm22_headers",
        "//third_party:protobuf_lite",
    ],
)

sh_test(
    name = "plugin_test",
    size = "small",
    srcs = ["plugin_test.sh"],
    data = [
        "variables.ll",
        "//ci:shell_test",
        "//formats/image:type.proto",
    ],
)
