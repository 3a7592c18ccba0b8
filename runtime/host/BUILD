load("//runtime:plugin.bzl", "conformance_test", "device_plugin")

# The recorder describes the CPU and its threads with the same code as a replay.
cc_library(
    name = "cpu_state",
    srcs = [
        "description.cc",
        "thread_state.cc",
    ],
    hdrs = [
        "description.h",
        "thread_state.h",
    ],
    visibility = ["//recorder/intercept:__pkg__"],
    deps = [
        "//formats/capture:capture_proto",
        "//runtime:device",
        "//runtime/omp:abi",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "plugin",
    srcs = [
        "host_module.cc",
        "host_module.h",
        "host_plugin.cc",
    ],
    deps = [
        ":cpu_state",
        "//base",
        "//formats/image:elf_file",
        "//runtime:device",
        "//third_party:libffi",
    ],
    alwayslink = True,
)

device_plugin(
    name = "host",
    deps = [":plugin"],
)

conformance_test(
    name = "conformance_test",
    backend = "host",
    target = "host",
)
