package(default_visibility = ["//recorder:__subpackages__"])

cc_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
    deps = ["//recorder:no_cancellation"],
)

cc_binary(
    name = "libomprr_recorder.so",
    srcs = [
        "capture_file.cc",
        "capture_file.h",
        "construct.cc",
        "construct.h",
        "device_description.cc",
        "device_description.h",
        "edited_descriptor.cc",
        "edited_descriptor.h",
        "global_allocator.cc",
        "hooks.cc",
        "interceptor.cc",
        "interceptor.h",
        "interceptor_events.cc",
        "interceptor_launches.cc",
        "interceptor_modules.cc",
        "loaded_image.cc",
        "loaded_image.h",
        "offload_runtime.cc",
        "offload_runtime.h",
        "ompt_tool.cc",
        "ompt_tool.h",
        "program_module.cc",
        "program_module.h",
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
        ":gate",
        ":loaded_libraries",
        "//base",
        "//formats/capture",
        "//formats/image:images",
        "//recorder:no_cancellation",
        "//recorder:notes",
        "//recorder:setup",
        "//recorder/preload:hooks",
        "//recorder/snapshot",
        "//recorder/snapshot:source",
        "//runtime:backends",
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
