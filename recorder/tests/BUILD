load("@omprr_sdk//:paths.bzl", "DEBIAN", "SDK")
load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

CHECK = ["//corpus:check.h"]

SHARED = [
    "-fPIC",
    "-shared",
]

LLVMS = {
    "": 19,
    "_llvm22": 22,
}

[
    omp_program(
        name = "guest" + suffix,
        srcs = ["guest.c"],
        hdrs = CHECK,
        llvm = llvm,
    )
    for suffix, llvm in LLVMS.items()
]

[
    sh_test(
        name = "guest%s_test" % suffix,
        size = "medium",
        srcs = ["guest_test.sh"],
        args = ["$(rootpath :guest%s)" % suffix],
        data = [
            ":guest" + suffix,
            "//ci:shell_test",
        ],
    )
    for suffix in LLVMS
]

[
    omp_program(
        name = "libkernels%s.so" % suffix,
        srcs = ["library.c"],
        copts = SHARED,
        llvm = llvm,
    )
    for suffix, llvm in LLVMS.items()
]

omp_program(
    name = "uses_library",
    srcs = ["uses_library.c"],
    hdrs = CHECK,
    libraries = [":libkernels.so"],
)

omp_program(
    name = "opens_library",
    srcs = ["opens_library.c"],
    hdrs = CHECK,
    copts = ["-fno-openmp"],
    targets = [],
)

omp_program(
    name = "time_steps",
    srcs = ["time_steps.c"],
    hdrs = ["//recorder:omprr.h"],
    libraries = ["//:libomprr"],
)

omp_program(
    name = "repeats",
    srcs = ["repeats.c"],
    hdrs = ["//recorder:omprr.h"],
    libraries = ["//:libomprr"],
)

omp_program(
    name = "ranks",
    srcs = ["ranks.c"],
    hdrs = CHECK,
    copts = ["-isystem%s/usr/lib/x86_64-linux-gnu/openmpi/include" % DEBIAN],
    linkopts = [
        "-l:libmpi.so.40",
        "-Wl,-rpath,%s/usr/lib/x86_64-linux-gnu" % DEBIAN,
    ],
)

omp_program(
    name = "guest_with_tool",
    srcs = [
        "guest.c",
        "own_tool.c",
    ],
    hdrs = CHECK,
)

omp_program(
    name = "libown_tool.so",
    srcs = ["own_tool.c"],
    copts = SHARED + ["-fno-openmp"],
    targets = [],
)

omp_program(
    name = "own_re2",
    srcs = ["own_re2.cc"],
    linkopts = ["-rdynamic"],
)

omp_program(
    name = "own_libraries",
    srcs = ["own_libraries.cc"],
    hdrs = CHECK,
    copts = ["-isystem%s/include" % SDK],
    linkopts = ["-rdynamic"] + [
        "%s/lib/libabsl_%s.a" % (SDK, library)
        for library in [
            "strings",
            "strings_internal",
            "int128",
            "raw_logging_internal",
            "throw_delegate",
        ]
    ],
)

sh_test(
    name = "company_test",
    size = "medium",
    srcs = ["company_test.sh"],
    data = CHECK + [
        "opens_library.c",
        ":guest",
        ":guest_with_tool",
        ":libkernels.so",
        ":libkernels_llvm22.so",
        ":libown_tool.so",
        ":opens_library",
        ":own_libraries",
        ":own_re2",
        ":ranks",
        ":repeats",
        ":time_steps",
        ":uses_library",
        "//ci:shell_test",
        "//corpus:heat.c",
    ],
)

cc_binary(
    name = "show_capture",
    srcs = ["show_capture.cc"],
    deps = ["//formats/capture"],
)

EVERY_TARGET = [
    "host",
    "sm_90",
    "gfx90a",
]

NO_PIE = [
    "-fno-pie",
    "-no-pie",
]

# The source, the LLVM, the targets and the flags.
EVIDENCE_PROGRAMS = {
    "host_pointers": (
        "host_pointers.cc",
        19,
        ["host"],
        [],
    ),
    "host_pointers_llvm22_no_pie": (
        "host_pointers.cc",
        22,
        ["host"],
        NO_PIE,
    ),
    "host_pointers_no_pie": (
        "host_pointers.cc",
        19,
        ["host"],
        NO_PIE,
    ),
    "host_pointers_unified": (
        "host_pointers.cc",
        19,
        ["host"],
        ["-DUNIFIED"],
    ),
    "host_pointers_unified_no_pie": (
        "host_pointers.cc",
        19,
        ["host"],
        ["-DUNIFIED"] + NO_PIE,
    ),
    "pointers": ("pointers.c", 19, EVERY_TARGET, []),
    "pointers_llvm22": (
        "pointers.c",
        22,
        ["host"],
        ["-O0"],
    ),
    "writers": ("writers.c", 19, EVERY_TARGET, []),
    "writers_llvm22": (
        "writers.c",
        22,
        ["host"],
        [],
    ),
}

STATICS_PROGRAMS = {
    "libstatics.so": (
        "statics.cc",
        19,
        ["sm_90"],
        SHARED,
    ),
    "libstatics_relocated.so": (
        "statics.cc",
        19,
        ["sm_90"],
        SHARED + ["-DRELOCATED"],
    ),
    "libstatics_constructed.so": (
        "statics.cc",
        19,
        ["sm_90"],
        SHARED + ["-DCONSTRUCTED"],
    ),
    "libstatics_jit.so": (
        "statics.cc",
        19,
        [
            "sm_90",
            "gfx90a",
        ],
        SHARED + ["-fopenmp-target-jit"],
    ),
    "uses_statics": (
        "uses_statics.c",
        19,
        [],
        ["-fno-openmp"],
    ),
    "uses_statics_unified": (
        "uses_statics.c",
        19,
        ["sm_90"],
        ["-DUNIFIED"],
    ),
}

[
    omp_program(
        name = name,
        srcs = [source],
        hdrs = CHECK,
        copts = copts,
        llvm = llvm,
        targets = targets,
    )
    for name, (source, llvm, targets, copts) in EVIDENCE_PROGRAMS.items() + STATICS_PROGRAMS.items()
]

sh_test(
    name = "evidence_test",
    size = "small",
    srcs = ["evidence_test.sh"],
    data = EVIDENCE_PROGRAMS.keys() + [
        # Release 0.1.0 made it with --hashes, from pointers.c on the CPU.
        "pointers-0.1.0.omprr",
        ":show_capture",
        ":uses_library",
        "//ci:shell_test",
    ],
)

sh_test(
    name = "statics_test",
    size = "small",
    srcs = ["statics_test.sh"],
    data = STATICS_PROGRAMS.keys() + ["//ci:shell_test"],
)

[
    omp_program(
        name = "other_allocators_%d" % step,
        testonly = False,
        srcs = ["other_allocators.c"],
        hdrs = CHECK,
        copts = [
            "-DSTEP=%d" % step,
            "-idirafter%s/cuda/include" % SDK,
            "-idirafter%s/include" % SDK,
        ],
        targets = [
            "host",
            "cuda",
            "hsa",
        ],
        visibility = ["//ci:__subpackages__"],
    )
    for step in [
        1,
        2,
    ]
]

sh_test(
    name = "other_allocators_test",
    size = "small",
    srcs = ["other_allocators_test.sh"],
    data = [
        ":other_allocators_1",
        ":other_allocators_2",
        "//ci:shell_test",
    ],
)

[
    omp_program(
        name = name,
        srcs = ["sparse_steps.c"],
        copts = copts,
        targets = [
            "host",
            "sm_90",
            "gfx90a",
        ],
    )
    for name, copts in {
        "sparse_steps": [],
        "sparse_steps_edited": ["-DEDITED"],
    }.items()
]

sh_test(
    name = "device_hashing_test",
    size = "medium",
    srcs = ["device_hashing_test.sh"],
    data = [
        ":show_capture",
        ":sparse_steps",
        ":sparse_steps_edited",
        "//ci:shell_test",
    ],
)
