load("@omprr_sdk//:paths.bzl", "LLVM", "SDK")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load(":kernels.bzl", "AMD_PROCESSORS")

package(default_visibility = [
    "//:__pkg__",
    "//ci:__subpackages__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
])

COMPILE = " ".join([
    "$(location kernels.cc) -std=c++20 -O3 -Wall -Wextra -Werror -ffp-contract=off",
    "-ffreestanding -fno-exceptions -nostdinc++ -iquote $$(dirname $(location protocol.h))/../..",
    "-idirafter %s/libraries/include" % SDK,
])

SOURCES = [
    "kernels.cc",
    "protocol.h",
]

genrule(
    name = "nvidia",
    srcs = SOURCES,
    outs = ["nvidia.ptx"],
    cmd = LLVM[19] + "/bin/clang++ --target=nvptx64-nvidia-cuda -march=sm_50 --cuda-feature=+ptx63 -S -o $@ " + COMPILE,
)

[
    genrule(
        name = processor,
        srcs = SOURCES,
        outs = [processor + ".co"],
        cmd = "%s/bin/clang++ --target=amdgcn-amd-amdhsa -mcpu=%s -nogpulib -c -o $@.o %s && %s/bin/ld.lld -shared $@.o -o $@" % (
            LLVM[llvm],
            processor,
            COMPILE,
            LLVM[19],
        ),
    )
    for processor, llvm in AMD_PROCESSORS.items()
]

cc_library(
    name = "address_filter",
    hdrs = [
        "address_filter.h",
        "protocol.h",
    ],
    deps = [
        "//base",
        "//base/vector",
    ],
)

cc_library(
    name = "survey",
    srcs = [
        "chunk_summary.cc",
        "host_survey.cc",
    ],
    hdrs = [
        "chunk_summary.h",
        "chunk_window.h",
        "survey.h",
    ],
    deps = [
        ":address_filter",
        "//base:quiet_thread",
        "//formats/storage:records",
    ],
)

cc_library(
    name = "device_hashing",
    srcs = ["device_hashing.cc"],
    hdrs = ["device_hashing.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "gpu_survey",
    srcs = ["gpu_survey.cc"],
    hdrs = ["gpu_survey.h"],
    deps = [
        ":device_hashing",
        ":survey",
        "//runtime:backends",
        "//runtime:device",
        "//runtime:plugin_loader",
    ],
)

cc_test(
    name = "survey_test",
    size = "small",
    srcs = ["survey_test.cc"],
    data = ["//:omprr"],
    deps = [
        ":gpu_survey",
        "//base:status_matchers",
    ],
)
