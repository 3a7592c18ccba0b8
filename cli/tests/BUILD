load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

sh_test(
    name = "commands_test",
    size = "small",
    srcs = ["commands_test.sh"],
    data = [
        "//ci:shell_test",
        "//corpus:heat",
    ],
)

sh_test(
    name = "doctor_test",
    size = "medium",
    srcs = ["doctor_test.sh"],
    data = ["//ci:shell_test"],
    # The compilers that it starts would get the sanitizer's runtime.
    tags = ["no_sanitizer"],
)

sh_test(
    name = "newcomer_test",
    size = "medium",
    srcs = ["newcomer_test.sh"],
    data = [
        "//:bazelw",
        "//:demo",
        "//:install",
        "//bazel:toolchain_scripts",
        "//ci:shell_test",
        "//corpus:check.h",
        "//corpus:heat.c",
        "//third_party:package_lists",
    ],
    # It builds and runs a user's programs against an installed release.
    tags = ["no_sanitizer"],
)

[
    omp_program(
        name = name,
        testonly = True,
        srcs = ["variables.cc"],
        copts = ["-Wno-openmp-mapping"],
        debug_info = debug_info,
    )
    for name, debug_info in {
        "variables": "-g",
        "variables_lines_only": "-gline-tables-only",
    }.items()
]

sh_test(
    name = "dump_test",
    size = "small",
    srcs = ["dump_test.sh"],
    data = [
        ":variables",
        ":variables_lines_only",
        "//ci:shell_test",
        "//corpus:heat",
        "//corpus:heat_changed",
    ],
)

[
    omp_program(
        name = name,
        testonly = True,
        srcs = ["tunable.c"],
        copts = copts,
        targets = [
            "host",
            "sm_90",
            "gfx90a",
        ],
    )
    for name, copts in {
        "tunable": [],
        "tunable_edited": [
            "-DEDITED",
            "-DCLAUSES=num_teams(3) thread_limit(128)",
        ],
    }.items()
]

sh_test(
    name = "tune_test",
    size = "medium",
    srcs = ["tune_test.sh"],
    data = [
        ":debuggee",
        ":tunable",
        ":tunable_edited",
        "//ci:shell_test",
    ],
)

omp_program(
    name = "libdebuggee.so",
    testonly = True,
    srcs = ["debuggee_library.cc"],
    copts = ["-fPIC"],
    linkopts = ["-shared"],
)

[
    omp_program(
        name = name,
        testonly = True,
        srcs = ["debuggee.cc"],
        copts = [
            "-O0",
            "-DEDIT=" + edit,
        ],
        libraries = [":libdebuggee.so"],
    )
    for name, edit in {
        "debuggee": "0",
        "debuggee_edited": "1",
    }.items()
]

sh_test(
    name = "in_process_test",
    size = "medium",
    srcs = ["in_process_test.sh"],
    data = [
        "debuggee.cc",
        ":debuggee",
        ":debuggee_edited",
        "//ci:shell_test",
        "//corpus:heat",
        "//replayer/tests:gpu_subject",
        "//replayer/tests:trouble",
    ],
)

sh_test(
    name = "extract_test",
    size = "small",
    srcs = ["extract_test.sh"],
    data = [
        "records.sh",
        ":debuggee",
        "//ci:shell_test",
        "//corpus:heat",
        "//corpus:heat_changed",
        "//replayer/tests:trouble",
    ],
)

omp_program(
    name = "marks_its_loading",
    testonly = True,
    srcs = ["marks_its_loading.c"],
)

sh_test(
    name = "damage_test",
    size = "medium",
    srcs = ["damage_test.sh"],
    data = [
        "records.sh",
        ":marks_its_loading",
        "//bench:workloads",
        "//ci:shell_test",
    ],
)
