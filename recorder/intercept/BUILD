load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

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
        "gpu_driver.cc",
        "gpu_driver.h",
        "hooks.cc",
        "host_objects.cc",
        "host_objects.h",
        "host_symbols.cc",
        "host_symbols.h",
        "interceptor.cc",
        "interceptor.h",
        "interceptor_events.cc",
        "interceptor_launches.cc",
        "interceptor_modules.cc",
        "interceptor_repeats.cc",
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
        # glibc unwinds a cancelled thread with this, and a second unwinder aborts.
        # Every program with libomptarget has it.
        "-l:libgcc_s.so.1",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        ":gate",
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
        "//runtime:simulated_gpus",
        "//runtime/host:cpu_state",
        "//runtime/host:heap_watch",
        "//runtime/host:loaded_libraries",
        "//runtime/omp:entries",
        "//runtime/omp:geometry",
        "//runtime/survey:gpu_survey",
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
