load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//sim/hsa:__subpackages__"])

cc_library(
    name = "disassembler",
    srcs = ["disassembler.cc"],
    hdrs = ["disassembler.h"],
    implementation_deps = ["//third_party:llvm19_headers"],
    deps = [
        "//base:status_macros",
        "//base:toolchain",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "wave",
    srcs = [
        "global_memory.cc",
        "watch.cc",
        "wave.cc",
    ],
    hdrs = [
        "fault.h",
        "global_memory.h",
        "instruction.h",
        "watch.h",
        "wave.h",
    ],
    deps = [
        "//sim/core:device_memory",
        "//sim/core:variation",
        "//sim/core/check:checker",
    ],
)

cc_library(
    name = "vector_operations",
    srcs = [
        "float_steps.cc",
        "float_steps.h",
        "half.cc",
        "vector_compare.cc",
        "vector_estimates.cc",
        "vector_float.cc",
        "vector_integer.cc",
        "vector_operation.cc",
    ],
    hdrs = [
        "bits.h",
        "half.h",
        "vector_operation.h",
    ],
    copts = [
        "-ffp-contract=off",
        "-frounding-math",
    ],
    deps = [
        ":wave",
        "//sim/core:ieee",
        "//sim/core:variation",
    ],
)

cc_library(
    name = "units",
    srcs = [
        "assembly.cc",
        "atomics.cc",
        "atomics.h",
        "control_unit.cc",
        "cross_lane_unit.cc",
        "memory_decoder.cc",
        "memory_unit.cc",
        "scalar_unit.cc",
        "vector_decoder.cc",
        "vector_unit.cc",
        "vector_unit.h",
    ],
    hdrs = [
        "assembly.h",
        "memory_unit.h",
        "units.h",
    ],
    deps = [
        ":vector_operations",
        ":wave",
        "//sim/core:ieee",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "program",
    srcs = [
        "division_guess.cc",
        "program.cc",
    ],
    hdrs = [
        "division_guess.h",
        "program.h",
    ],
    deps = [
        ":disassembler",
        ":units",
        ":wave",
        "//base:status_macros",
        "//sim/core/check:line_table",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "launch",
    srcs = ["launch.cc"],
    hdrs = [
        "kernel_descriptor.h",
        "launch.h",
    ],
    deps = [
        ":program",
        ":units",
        ":wave",
        "//sim/core:device_memory",
        "//sim/core:ieee",
        "//sim/core:launch_log",
        "//sim/core:schedule",
        "//sim/core:variation",
        "//third_party:abseil",
    ],
)

cc_test(
    name = "division_guess_test",
    size = "small",
    srcs = ["division_guess_test.cc"],
    deps = [
        ":program",
        "//third_party:gtest",
    ],
)

cc_test(
    name = "instruction_test",
    size = "small",
    srcs = ["instruction_test.cc"],
    deps = [
        ":program",
        ":wave",
        "//third_party:gtest",
    ],
)
