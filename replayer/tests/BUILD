load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

exports_files(["gpu_subject.c"])

# A copy has another inode, so its kernels have other symbols, as in a new checkout.
[
    genrule(
        name = "copy_" + source.partition(".")[0],
        srcs = [source],
        outs = ["rebuilt/" + source],
        cmd = "cp $< $@",
    )
    for source in [
        "forall.cc",
        "subject.c",
    ]
]

PROGRAMS = {
    "forall": ("forall.cc", "-g", []),
    "forall_new_lambda": (
        "rebuilt/forall.cc",
        "-g",
        ["-DNEW_LAMBDA"],
    ),
    "forall_rebuilt": (
        "rebuilt/forall.cc",
        "-g",
        ["-O1"],
    ),
    "subject": ("subject.c", "-g", []),
    "subject_edited": (
        "rebuilt/subject.c",
        "-g",
        ["-DEDITED"],
    ),
    "subject_edited_lines_only": (
        "rebuilt/subject.c",
        "-gline-tables-only",
        ["-DEDITED"],
    ),
    "subject_lines_only": ("subject.c", "-gline-tables-only", []),
    "subject_new_static": (
        "rebuilt/subject.c",
        "-g",
        ["-DNEW_STATIC"],
    ),
    "subject_stripped": (
        "subject.c",
        "-g0",
        [
            "-Xoffload-linker",
            "-s",
        ],
    ),
}

[
    omp_program(
        name = name,
        srcs = [source],
        copts = copts,
        debug_info = debug_info,
    )
    for name, (source, debug_info, copts) in PROGRAMS.items()
]

cc_binary(
    name = "flip_input",
    srcs = ["flip_input.cc"],
    deps = ["//formats/capture"],
)

sh_test(
    name = "verdicts_test",
    size = "small",
    srcs = ["verdicts_test.sh"],
    data = PROGRAMS.keys() + [
        ":flip_input",
        "//ci:shell_test",
    ],
)

omp_program(
    name = "trouble",
    srcs = ["trouble.c"],
    visibility = ["//cli/tests:__pkg__"],
)

omp_program(
    name = "trouble_unified",
    srcs = ["trouble.c"],
    copts = ["-DUNIFIED"],
)

sh_test(
    name = "trouble_test",
    size = "small",
    srcs = ["trouble_test.sh"],
    data = [
        ":trouble",
        ":trouble_unified",
        "//ci:shell_test",
    ],
)

GPU_PROGRAMS = {
    "function_pointers": ("//corpus:function_pointers.c", []),
    "gpu_subject": ("gpu_subject.c", []),
    "gpu_subject_edited": (
        "gpu_subject.c",
        ["-DEDITED"],
    ),
    "indirect_parameter": ("indirect_parameter.c", []),
}

[
    omp_program(
        name = name,
        srcs = [source],
        hdrs = ["//corpus:check.h"],
        copts = copts,
        targets = [
            "host",
            "sm_90",
            "gfx90a",
        ],
        visibility = ["//cli/tests:__pkg__"],
    )
    for name, (source, copts) in GPU_PROGRAMS.items()
]

[
    omp_program(
        name = "only_" + backend + suffix,
        srcs = ["gpu_subject.c"],
        copts = copts,
        targets = [target],
    )
    for backend, target in [
        ("cuda", "sm_90"),
        ("hsa", "gfx90a"),
    ]
    for suffix, copts in [
        ("", []),
        (
            "_edited",
            ["-DEDITED"],
        ),
    ]
]

[
    sh_test(
        name = backend + "_test",
        size = "small",
        srcs = ["gpu_test.sh"],
        args = [
            backend,
        ],
        data = GPU_PROGRAMS.keys() + [
            ":only_" + backend,
            ":only_%s_edited" % backend,
            ":subject",
            "//ci:shell_test",
            "//corpus:kernel_built_tree",
            "//corpus:team_geometry",
        ],
    )
    for backend in [
        "cuda",
        "hsa",
    ]
]

EXPLAINED = {
    "explained": (
        "-g",
        [
            "host",
            "sm_90",
            "gfx90a",
        ],
        [],
    ),
    "explained_edited": (
        "-g",
        ["host"],
        ["-DEDITED"],
    ),
    "explained_lines_only": (
        "-gline-tables-only",
        [
            "host",
            "sm_90",
        ],
        [],
    ),
}

[
    omp_program(
        name = name,
        srcs = ["explained.c"],
        copts = copts,
        debug_info = debug_info,
        targets = targets,
    )
    for name, (debug_info, targets, copts) in EXPLAINED.items()
]

sh_test(
    name = "compare_test",
    size = "medium",
    srcs = ["compare_test.sh"],
    data = EXPLAINED.keys() + [
        ":flip_input",
        "//ci:shell_test",
    ],
)

EVERY_TARGET = [
    "host",
    "sm_90",
    "gfx90a",
]

omp_program(
    name = "long_run",
    srcs = ["long_run.c"],
    bitwise = "//bitwise",
    targets = EVERY_TARGET,
)

sh_test(
    name = "runs_test",
    size = "small",
    srcs = ["runs_test.sh"],
    data = [
        ":long_run",
        "//ci:shell_test",
    ],
)

[
    omp_program(
        name = name,
        srcs = ["idle.c"],
        copts = ["-DEDIT=%d" % edit],
        reproducible = True,
        targets = EVERY_TARGET,
    )
    for edit, name in enumerate([
        "idle",
        "idle_edited",
    ])
]

omp_program(
    name = "idle_fused",
    srcs = ["idle.c"],
    copts = ["-DEDIT=0"],
    plugin = "//replayer/explain/plugin",
    targets = EVERY_TARGET[:2],
)

sh_test(
    name = "derived_test",
    size = "medium",
    srcs = ["derived_test.sh"],
    data = [
        ":idle",
        ":idle_edited",
        ":idle_fused",
        "//ci:shell_test",
    ],
)

[
    omp_program(
        name = "host_memory" + suffix,
        srcs = ["host_memory.cc"],
        hdrs = ["//corpus:check.h"],
        copts = copts,
        targets = targets,
    )
    for suffix, copts, targets in [
        (
            "",
            [],
            [
                "host",
                "sm_90",
                "gfx90a",
            ],
        ),
        (
            "_edited",
            ["-DEDITED"],
            [
                "host",
                "sm_90",
                "gfx90a",
            ],
        ),
        (
            "_plain",
            ["-DPLAIN"],
            ["host"],
        ),
    ]
]

omp_program(
    name = "heat_gfx942",
    srcs = ["//corpus:heat.c"],
    hdrs = ["//corpus:check.h"],
    targets = ["gfx942"],
)

# The first kernel stores another value, and the second makes larger objects.
genrule(
    name = "kernel_heap_edit",
    srcs = ["//corpus:kernel_heap.cc"],
    outs = ["kernel_heap_edited.cc"],
    cmd = "sed 's/= i + 1;/= i + 1 + (i == 5);/; s/count + 1) /count + 2) /' $< >$@",
)

# The first kernel no longer stores one zero, and the second adds to new memory.
genrule(
    name = "kernel_heap_lapse",
    srcs = ["//corpus:kernel_heap.cc"],
    outs = ["kernel_heap_careless.cc"],
    cmd = "sed 's/new Node{head, \\(.*\\), count};/new Node; if (last) head->next = last; head->values = \\1; head->count = count;/; s/^    head =$$/    Node* last = head; head =/; s/] = 100;/] += 100;/' $< >$@",
)

[
    omp_program(
        name = name,
        srcs = [name + ".cc"],
        hdrs = ["//corpus:check.h"],
    )
    for name in [
        "kernel_heap_careless",
        "kernel_heap_edited",
    ]
]

omp_program(
    name = "own_allocator",
    srcs = ["own_allocator.c"],
    hdrs = ["//corpus:check.h"],
    copts = ["-fno-builtin"],
)

sh_test(
    name = "host_memory_test",
    size = "small",
    srcs = ["host_memory_test.sh"],
    data = [
        ":arena",
        ":heat_gfx942",
        ":host_memory",
        ":host_memory_edited",
        ":host_memory_plain",
        ":kernel_heap_careless",
        ":kernel_heap_edited",
        ":own_allocator",
        "//ci:shell_test",
        "//corpus:kernel_heap",
    ],
)

omp_program(
    name = "arena",
    srcs = ["arena.cc"],
    targets = ["gfx90a"],
)

omp_program(
    name = "many_launches",
    srcs = ["many_launches.c"],
    targets = [
        "host",
        "sm_90",
    ],
)

sh_test(
    name = "jobs_test",
    size = "small",
    srcs = ["jobs_test.sh"],
    data = [
        ":many_launches",
        "//ci:shell_test",
    ],
)

sh_test(
    name = "amdclang_test",
    size = "small",
    srcs = ["amdclang_test.sh"],
    data = ["//ci:shell_test"],
    tags = ["no_sanitizer"],
)
