load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//sim/cuda:__subpackages__"])

cc_library(
    name = "parser",
    srcs = [
        "lexer.cc",
        "lexer.h",
        "parser.cc",
        "syntax.cc",
    ],
    hdrs = [
        "parser.h",
        "syntax.h",
    ],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "machine",
    srcs = [
        "approximate_instructions.cc",
        "atomic_instructions.cc",
        "block.cc",
        "block.h",
        "builtins.cc",
        "builtins.h",
        "comparison_instructions.cc",
        "control_instructions.cc",
        "conversion_instructions.cc",
        "decoder.cc",
        "decoder.h",
        "elementwise.h",
        "float_instructions.cc",
        "floats.h",
        "fusion.cc",
        "fusion.h",
        "grid.cc",
        "grid.h",
        "heap.cc",
        "instructions.h",
        "integer_instructions.cc",
        "memory_instructions.cc",
        "move_instructions.cc",
        "program.cc",
        "program_lines.cc",
        "ranking.cc",
        "ranking.h",
        "symbols.h",
        "warp.cc",
        "warp.h",
    ],
    hdrs = [
        "code.h",
        "heap.h",
        "launch.h",
        "program.h",
    ],
    # A fused host instruction would round differently from the PTX.
    copts = ["-ffp-contract=off"],
    deps = [
        ":parser",
        "//base:status_macros",
        "//sim/core:device_memory",
        "//sim/core:ieee",
        "//sim/core:launch_log",
        "//sim/core:schedule",
        "//sim/core:variation",
        "//sim/core/check:checker",
        "//sim/core/check:line_table",
        "//third_party:abseil",
    ],
)

[
    cc_test(
        name = name,
        size = "small",
        srcs = [
            name + ".cc",
            "test_kernel.h",
        ],
        deps = [
            ":machine",
            "//third_party:gtest",
        ],
    )
    for name in [
        "execution_test",
        "instructions_test",
        "variation_test",
    ]
]
