load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")

package(default_testonly = True)

# Self-checking programs that must pass on both simulators, under the stock
# libomptarget.

LIBRARIES = {
    "gfx90a": "//sim/hsa:libhsa-runtime64.so",
    "sm_90": "//sim/cuda:libcuda.so",
}

[
    (
        omp_program(
            name = "%s_%s" % (program, target),
            srcs = [program + ".c"],
            copts = ['-DDRIVER="%s"' % library.partition(":")[2]],
            debug_info = "-gline-tables-only",
            targets = [target],
        ),
        sh_test(
            name = "%s_%s_test" % (program, target),
            size = "small",
            srcs = [program + "_test.sh"],
            args = [
                "$(rootpath %s)" % library,
                "$(rootpath :%s_%s)" % (program, target),
            ],
            data = [
                library,
                ":%s_%s" % (program, target),
            ],
        ),
    )
    for target, library in LIBRARIES.items()
    for program in [
        "reduction",
        "variation",
    ]
]
