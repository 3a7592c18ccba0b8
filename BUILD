load("@rules_shell//shell:sh_binary.bzl", "sh_binary")
load("//bazel:install_tree.bzl", "install_tree")
load("//runtime/survey:kernels.bzl", "KERNEL_FILES")

exports_files([
    ".bazelrc",
    ".ci/run",
    ".clang-tidy",
    "defs.bzl",
    "bazelw",
])

install_tree(
    name = "omprr",
    files = {
        "LICENSE": "share/doc/omprr/LICENSE",
        "NOTICE": "share/doc/omprr/NOTICE",
        "@omprr_sdk//:files/libomp.so": "lib/omprr/fallback/libomp.so",
        "//bitwise:clang.cfg": "lib/omprr/bitwise/clang.cfg",
        "//bitwise:include/omprr_sum.h": "include/omprr_sum.h lib/omprr/bitwise/include/omprr_sum.h",
        "//bitwise:out/amdgcn-amd-amdhsa.bc": "lib/omprr/bitwise/amdgcn-amd-amdhsa.bc",
        "//bitwise:out/nvptx64-nvidia-cuda.bc": "lib/omprr/bitwise/nvptx64-nvidia-cuda.bc",
        "//bitwise:out/x86_64-pc-linux-gnu.bc": "lib/omprr/bitwise/x86_64-pc-linux-gnu.bc",
        "//bitwise:redirect.h": "lib/omprr/bitwise/redirect.h",
        "//ci:pipeline.sh": "share/omprr/pipeline.sh",
        "//cli:main": "bin/omprr",
        "//formats/capture:capture.proto": "share/omprr/capture.proto",
        "//fortran:libomprr_flang22.so": "lib/omprr/fortran/libomprr_flang22.so",
        "//fortran:ptxas.sh": "lib/omprr/fortran/bin/ptxas",
        "//packaging:omprr-config-version.cmake": "lib/cmake/omprr/omprr-config-version.cmake",
        "//packaging:omprr-config.cmake": "lib/cmake/omprr/omprr-config.cmake",
        "//packaging:omprr-replay-test.cmake": "lib/cmake/omprr/omprr-replay-test.cmake",
        "//packaging:omprr.1": "share/man/man1/omprr.1",
        "//packaging:omprr.bash": "share/bash-completion/completions/omprr",
        "//packaging:omprr.pc": "lib/pkgconfig/omprr.pc",
        "//recorder/intercept:libomp_alias.so": "lib/omprr/libomp_alias.so",
        "//recorder:libomprr.so": "lib/libomprr.so",
        "//recorder/intercept:libomprr_recorder.so": "lib/omprr/libomprr_recorder.so",
        "//recorder:omprr.h": "include/omprr.h",
        "//replayer/explain/plugin:libomprr_explain.so": "lib/omprr/explain/libomprr_explain.so",
        "//replayer/explain/plugin:libomprr_llvm19.so": "lib/omprr/explain/libomprr_llvm19.so",
        "//replayer/explain/plugin:libomprr_llvm22.so": "lib/omprr/explain/libomprr_llvm22.so",
        "//replayer/explain/trace:hook.c": "lib/omprr/explain/hook.c",
        "//replayer/explain/trace:protocol.h": "lib/omprr/explain/protocol.h",
        "//replayer/run:omprr-worker": "lib/omprr/bin/omprr-worker",
        "//runtime/cuda:libomprr_cuda.so": "lib/omprr/libomprr_cuda.so",
        "//runtime/host:libomprr_host.so": "lib/omprr/libomprr_host.so",
        "//runtime/hsa:libomprr_hsa.so": "lib/omprr/libomprr_hsa.so",
        "//runtime/offload:libomprr_offload.so": "lib/omprr/libomprr_offload.so",
        "//sim/cuda:libcuda.so": "lib/omprr/sim/libcuda.so lib/omprr/sim/libcuda.so.1",
        "//sim/hsa:libhsa-runtime64.so": "lib/omprr/sim/libhsa-runtime64.so lib/omprr/sim/libhsa-runtime64.so.1",
    } | {"//runtime/survey:" + file: "lib/omprr/survey/" + file for file in KERNEL_FILES} | {
        "//third_party:licences/" + file: "share/doc/omprr/" + file
        for file in [
            "GPL-3",
            "LGPL-3",
            "libomp.txt",
        ]
    },
    main = "bin/omprr",
    visibility = ["//visibility:public"],
)

# The omprr that the rules of defs.bzl run.
label_flag(
    name = "tool",
    build_setting_default = ":omprr",
    visibility = ["//visibility:public"],
)

# libomprr.so where it is installed, for programs that link it.
filegroup(
    name = "libomprr",
    srcs = [":omprr"],
    output_group = "libomprr_so",
    visibility = ["//visibility:public"],
)

sh_binary(
    name = "install",
    srcs = ["//ci:install.sh"],
    data = [
        ":omprr",
        "//packaging:copy_tree.sh",
    ],
    visibility = [
        "//cli/tests:__subpackages__",
        "//packaging:__pkg__",
    ],
)

sh_binary(
    name = "demo",
    srcs = ["//ci:demo.sh"],
    data = [
        ":omprr",
        "//corpus:contraction",
        "//corpus:contraction.c",
        "//corpus:contraction_reproducible",
        "//corpus:heat",
        "//corpus:heat_changed",
    ],
    visibility = ["//cli/tests:__subpackages__"],
)

filegroup(
    name = "tree",
    srcs = [":omprr"],
    output_group = "tree",
    visibility = [
        "//ci:__pkg__",
        "//packaging:__pkg__",
    ],
)
