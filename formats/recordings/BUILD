load("@rules_cc//cc:defs.bzl", "cc_library")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

cc_library(
    name = "recording",
    srcs = ["recording_file.cc"],
    hdrs = [
        "recording.h",
        "recording_file.h",
    ],
    deps = ["//base"],
)

cc_library(
    name = "llvm",
    srcs = [
        "llvm_descriptor.cc",
        "llvm_descriptor.h",
        "llvm_recording.cc",
    ],
    hdrs = ["llvm_recording.h"],
    deps = [
        ":recording",
        "//base",
        "//base/json:limits",
        "//formats/image:images",
        "//third_party:json",
    ],
)

cc_library(
    name = "import",
    srcs = [
        "conversion.cc",
        "import.cc",
    ],
    hdrs = [
        "conversion.h",
        "import.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        ":llvm",
        ":recording",
        "//base",
        "//formats/capture",
        "//formats/image:images",
    ],
)

[
    omp_program(
        name = name,
        testonly = True,
        srcs = ["subject.c"],
        copts = copts,
        targets = [
            "host",
            "sm_90",
        ],
    )
    for name, copts in {
        "subject": [],
        "subject_changed": ["-DFACTOR=5"],
        "subject_with_globals": ["-DGLOBALS"],
    }.items()
]

sh_test(
    name = "import_test",
    size = "medium",
    srcs = ["import_test.sh"],
    data = [
        ":subject",
        ":subject_changed",
        ":subject_with_globals",
        "//ci:shell_test",
        "//corpus:global_pointers",
        "//corpus:static_locals",
        "//corpus:virtual_calls",
    ],
)
