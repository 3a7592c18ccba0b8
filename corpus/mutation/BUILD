load("@omprr_sdk//:paths.bzl", "SDK")
load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

cc_binary(
    name = "list_mutants",
    srcs = ["list_mutants.cc"],
    deps = [
        "//base",
        "//third_party:re2",
    ],
)

omp_program(
    name = "libtransfer_log.so",
    srcs = ["transfer_log.c"],
    copts = [
        "-fPIC",
        "-shared",
        "-fno-openmp",
        "-isystem%s/libraries/include" % SDK,
    ],
    targets = [],
)

[
    sh_test(
        name = name,
        size = size,
        srcs = ["mutation_test.sh"],
        args = args,
        data = [
            ":libtransfer_log.so",
            ":list_mutants",
            "//ci:shell_test",
            "//corpus:programs.txt",
            "//corpus:sources",
        ],
        tags = tags,
    )
    for name, size, args, tags in [
        (
            "mutation_test",
            "medium",
            [
                "3",
                "1",
            ],
            ["no_sanitizer"],
        ),
        (
            "every_mutant_test",
            "enormous",
            [
                "100000",
                "1",
            ],
            ["manual"],
        ),
    ]
]
