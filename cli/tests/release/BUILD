load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:exists.bzl", "exists")
load("//bazel:omp_program.bzl", "omp_program")
load(":0.1.0/labels.bzl", "FILES", "LABELS")

[
    omp_program(
        name = name,
        testonly = True,
        srcs = ["subject.c"],
        copts = copts,
        linkopts = ["-lm"],
        targets = targets,
    )
    for name, copts, targets in [
        (
            "subject",
            [],
            [
                "host",
                "sm_90",
            ],
        ),
        (
            "subject_edited",
            ["-DEDITED"],
            ["host"],
        ),
    ]
]

exists(
    name = "documented_labels",
    testonly = True,
    targets = LABELS,
)

sh_test(
    name = "release_test",
    size = "medium",
    srcs = ["release_test.sh"],
    args = ["$(rootpath %s)" % file for file in FILES],
    data = FILES + glob(["0.1.0/*.txt"]) + [
        "observe.sh",
        "shape.jq",
        ":documented_labels",
        ":subject",
        ":subject_edited",
        "//ci:shell_test",
    ],
    # It preloads the recorder by hand, and links a user's program to it.
    tags = ["no_sanitizer"],
)
