load("@rules_shell//shell:sh_test.bzl", "sh_test")
load(":bugs.bzl", "bug_pair")

package(default_visibility = ["//:__subpackages__"])

bug_pair(src = "dropped_writes.c")

bug_pair(
    src = "overruns.c",
    faults_on_gpus = True,
)

bug_pair(src = "races.cc")

bug_pair(src = "stale_values.c")

bug_pair(src = "team_races.c")

bug_pair(src = "uninitialised.c")

bug_pair(
    src = "unmapped_pointers.cc",
    faults_on_gpus = True,
)

sh_test(
    name = "reports_test",
    size = "medium",
    srcs = ["reports_test.sh"],
    data = glob([
        "*.c",
        "*.cc",
    ]) + [
        ":overruns",
        ":races",
        ":stale_values",
        ":uninitialised",
        ":unmapped_pointers",
        "//ci:shell_test",
    ],
)
