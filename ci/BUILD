load("//bazel:omp_program.bzl", "omp_program")

sh_library(
    name = "shell_test",
    srcs = ["shell_test.sh"],
    data = ["//:omprr"],
    visibility = ["//:__subpackages__"],
)

exports_files([
    "demo.sh",
    "install.sh",
])

genrule(
    name = "gpu_bundle",
    srcs = [
        "make_gpu_bundle.sh",
        "run_gpu_bundle.sh",
        "//:omprr",
        "//:tree",
        "//corpus:programs",
    ],
    outs = ["omprr-gpu-bundle.tar.xz"],
    cmd = "$(location make_gpu_bundle.sh) $@ $(location //:omprr) $(location run_gpu_bundle.sh) $(locations //corpus:programs)",
)

omp_program(
    name = "libhide_llvm.so",
    testonly = True,
    srcs = ["hide_llvm.c"],
    copts = [
        "-fPIC",
        "-fno-openmp",
        "-shared",
    ],
    targets = [],
)

sh_test(
    name = "gpu_bundle_test",
    size = "medium",
    srcs = ["gpu_bundle_test.sh"],
    data = [
        ":gpu_bundle",
        ":libhide_llvm.so",
        ":shell_test",
        "//corpus:heat",
    ],
)
