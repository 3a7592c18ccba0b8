package(default_visibility = ["//recorder:__subpackages__"])

cc_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
)

cc_binary(
    name = "libomprr_recorder.so",
    srcs = [
        "construct.cc",
        "construct.h",
        "device_description.cc",
        "device_description.h",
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
        "split_launch.cc",
        "split_launch.h",
        "//recorder/snapshot:sources",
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
        ":gate",
        ":loaded_libraries",
        "//base",
        "//base:quiet_thread",
        "//base/vector",
        "//formats/capture",
        "//formats/image:images",
        "//recorder:notes",
        "//recorder:setup",
        "//recorder/preload:hooks",
        "//recorder/snapshot:untouched_chunks",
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

cc_library(
    name = "loaded_libraries",
    srcs = ["loaded_libraries.cc"],
    hdrs = ["loaded_libraries.h"],
    deps = ["//base"],
)
