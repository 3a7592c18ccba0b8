package(default_visibility = ["//recorder:__subpackages__"])

exports_files(
    ["omprr.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "notes",
    srcs = ["notes.cc"],
    hdrs = ["notes.h"],
    copts = ["-fno-exceptions"],
    visibility = ["//cli:__pkg__"],
)

cc_library(
    name = "hooks",
    hdrs = ["hooks.h"],
    deps = ["//runtime/omp:abi"],
)

cc_binary(
    name = "libomprr.so",
    srcs = [
        "libomprr.cc",
        "omprr.h",
    ],
    additional_linker_inputs = ["libomprr.map"],
    copts = ["-fno-exceptions"],
    linkopts = [
        "-Wl,-soname,libomprr.so",
        "-Wl,--version-script=$(location libomprr.map)",
        "-Wl,--no-undefined",
        # libomp and libomptarget keep pointers into it.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        ":hooks",
        ":notes",
    ],
)

# What `omprr record` shares with the recorder.
cc_library(
    name = "setup",
    srcs = [
        "output_file.cc",
        "settings.cc",
    ],
    hdrs = [
        "output_file.h",
        "settings.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//fuzz:__pkg__",
    ],
    deps = [
        "//base",
        "//formats/capture",
        "//runtime:selection",
    ],
)

cc_library(
    name = "recorded_run",
    srcs = ["recorded_run.cc"],
    hdrs = ["recorded_run.h"],
    visibility = ["//cli:__pkg__"],
    deps = [
        ":notes",
        ":setup",
        "//base",
    ],
)

cc_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
)

cc_library(
    name = "device_memory",
    srcs = [
        "construct.cc",
        "device_memory.cc",
    ],
    hdrs = [
        "address_filter.h",
        "construct.h",
        "device_memory.h",
    ],
    deps = [
        "//base",
        "//base/vector",
        "//runtime/omp:abi",
        "//runtime/omp:entries",
    ],
)

cc_library(
    name = "own_process",
    srcs = [
        "loaded_libraries.cc",
        "untouched_chunks.cc",
    ],
    hdrs = [
        "loaded_libraries.h",
        "untouched_chunks.h",
    ],
    deps = [
        "//base",
        "//formats/capture",
    ],
)

cc_binary(
    name = "libomprr_recorder.so",
    srcs = [
        "chunk_survey.cc",
        "chunk_survey.h",
        "device_description.cc",
        "device_description.h",
        "foreign_pointers.h",
        "global_allocator.cc",
        "hooks.cc",
        "offload_runtime.cc",
        "offload_runtime.h",
        "ompt_tool.cc",
        "ompt_tool.h",
        "recorder.cc",
        "recorder.h",
        "recording.cc",
        "recording.h",
        "registration.cc",
        "registration.h",
        "registry.cc",
        "registry.h",
        "snapshot.cc",
        "snapshot.h",
        "snapshot_hashes.cc",
        "split_launch.cc",
        "split_launch.h",
    ],
    additional_linker_inputs = ["recorder.map"],
    linkopts = [
        "-Wl,--version-script=$(location recorder.map)",
        "-Wl,--no-undefined",
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        ":device_memory",
        ":gate",
        ":hooks",
        ":notes",
        ":own_process",
        ":setup",
        "//base",
        "//base:quiet_thread",
        "//formats/capture",
        "//formats/image:images",
        "//runtime:plugin_loader",
        "//runtime/host:cpu_state",
        "//runtime/omp:entries",
        "//runtime/omp:geometry",
    ],
)

# An empty library that stands in for the unversioned libomp.so.
cc_binary(
    name = "libomp_alias.so",
    linkopts = [
        "-Wl,-soname,libomp.so",
        "-Wl,--push-state,--no-as-needed,-l:libomp.so.5,--pop-state",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
)

cc_test(
    name = "untouched_chunks_test",
    size = "small",
    srcs = ["untouched_chunks_test.cc"],
    deps = [
        ":own_process",
        "//base:status_matchers",
    ],
)

cc_test(
    name = "setup_test",
    size = "small",
    srcs = ["setup_test.cc"],
    deps = [
        ":setup",
        "//base:status_matchers",
    ],
)
