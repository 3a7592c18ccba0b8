load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_library.bzl", "sh_library")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//:defs.bzl", "omprr_program")

package(default_testonly = True)

GPUS = {
    "cuda": "sm_90",
    "hsa": "gfx90a",
}

UNITS = [
    "devices.cc",
    "other_unit.cc",
]

[
    omprr_program(
        name = name,
        srcs = srcs,
        # Clang 19's <complex> for GPUs does not compile as C++20.
        copts = ["-std=c++17"] if srcs == UNITS else [],
        explain = explain,
        reproducible = False,
        targets = ["host"] + GPUS.values(),
    )
    for name, srcs, explain in [
        ("devices", UNITS, True),
        ("devices_plain", UNITS, False),
        (
            "lanes",
            ["lanes.c"],
            True,
        ),
    ]
]

sh_library(
    name = "common",
    srcs = ["common.sh"],
    data = ["//ci:shell_test"],
)

[
    sh_test(
        name = "devices_%s_test" % backend,
        size = "medium",
        srcs = ["devices_test.sh"],
        args = [
            backend,
        ],
        data = UNITS + [
            "lanes.c",
            ":common",
            ":devices",
            ":devices_plain",
            ":lanes",
        ],
    )
    for backend in GPUS
]

sh_test(
    name = "builds_test",
    size = "medium",
    srcs = ["builds_test.sh"],
    data = [
        "builds.c",
        ":common",
    ],
)

cc_binary(
    name = "plant_causes",
    srcs = ["plant_causes.cc"],
    deps = ["//third_party:abseil"],
)

[
    sh_test(
        name = "%s_%s_test" % (name, backend),
        size = size,
        srcs = ["planted_test.sh"],
        args = [
            backend,
            target,
            "1",
            causes,
        ],
        data = [
            ":common",
            ":plant_causes",
        ],
        tags = tags,
    )
    for backend, target in GPUS.items()
    for name, causes, size, tags in [
        (
            "planted",
            "20",
            "medium",
            ["no_sanitizer"],
        ),
        (
            "many_planted",
            "250",
            "enormous",
            ["manual"],
        ),
    ]
]
