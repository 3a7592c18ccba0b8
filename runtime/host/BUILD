load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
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
    name = "loaded_libraries",
    srcs = ["loaded_libraries.cc"],
    hdrs = ["loaded_libraries.h"],
    visibility = ["//recorder/intercept:__pkg__"],
    deps = ["//base"],
)

cc_library(
    name = "heap_watch",
    srcs = [
        "heap_watch.cc",
        "object_table.cc",
    ],
    hdrs = [
        "heap_watch.h",
        "object_table.h",
    ],
    visibility = ["//recorder/intercept:__pkg__"],
    deps = [
        ":loaded_libraries",
        "//base",
    ],
)

cc_test(
    name = "object_table_test",
    size = "small",
    srcs = ["object_table_test.cc"],
    deps = [
        ":heap_watch",
        "//third_party:gtest",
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
        ":heap_watch",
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
