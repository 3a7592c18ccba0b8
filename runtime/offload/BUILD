load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")
load("//runtime:plugin.bzl", "conformance_test", "device_plugin")

DRIVERS = [
    "libcuda",
    "libhsa-runtime64",
]

# Empty libraries that stand in for the drivers' unversioned names.
[
    cc_binary(
        name = driver + "_alias.so",
        linkopts = [
            "-nostdlib",
            "-s",
            "-Wl,-soname,%s.so" % driver,
            "-Wl,--filter=%s.so.1" % driver,
        ],
        linkshared = True,
    )
    for driver in DRIVERS
]

[
    genrule(
        name = driver + "_alias_bytes",
        srcs = [driver + "_alias.so"],
        outs = [driver + "_alias.inc"],
        cmd = "od -An -v -tu1 $< | sed -E 's/[0-9]+/&,/g' >$@",
    )
    for driver in DRIVERS
]

cc_library(
    name = "plugin",
    srcs = [
        "library.cc",
        "library.h",
        "offload_module.cc",
        "offload_module.h",
        "offload_plugin.cc",
        "vendor.cc",
        "vendor.h",
    ],
    textual_hdrs = [driver + "_alias.inc" for driver in DRIVERS],
    deps = [
        "//base",
        "//base:toolchain",
        "//formats/image:argument_sizes",
        "//formats/image:elf_file",
        "//formats/image:images",
        "//runtime:device",
        "//runtime:driver_library",
        "//runtime:plugin_loader",
        "//runtime/omp:geometry",
    ],
    alwayslink = True,
)

device_plugin(
    name = "offload",
    deps = [":plugin"],
)

conformance_test(
    name = "cuda_conformance_test",
    backend = "offload",
    driver_calls = [
        "cuLaunchKernel",
        "cuMemAlloc",
        "cuMemcpyDtoHAsync",
        "cuMemcpyHtoDAsync",
        "cuModuleGetFunction",
        "cuModuleGetGlobal",
        "cuModuleLoadDataEx",
        "cuStreamSynchronize",
    ],
    target = "sm_90",
)

conformance_test(
    name = "hsa_conformance_test",
    backend = "offload",
    driver_calls = [
        "hsa_amd_memory_async_copy",
        "hsa_executable_freeze",
        "hsa_executable_get_symbol_by_name",
        "hsa_executable_load_agent_code_object",
    ],
    target = "gfx90a",
)

omp_program(
    name = "subject",
    testonly = True,
    srcs = ["subject.c"],
    targets = [
        "host",
        "sm_90",
        "gfx90a",
    ],
)

sh_test(
    name = "offload_test",
    size = "small",
    srcs = ["offload_test.sh"],
    data = [
        ":subject",
        "//ci:shell_test",
    ],
)
