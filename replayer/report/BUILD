cc_library(
    name = "report",
    srcs = [
        "charts.cc",
        "charts.h",
        "history_table.cc",
        "history_table.h",
        "html.cc",
        "html_parts.cc",
        "html_parts.h",
        "junit.cc",
        "kernel_summary.cc",
        "kernel_summary.h",
        "markup.cc",
        "markup.h",
        "mismatch_list.cc",
        "mismatch_list.h",
        "style_sheet.h",
        "wording.cc",
        "wording.h",
    ],
    hdrs = [
        "html.h",
        "junit.h",
    ],
    visibility = ["//cli:__pkg__"],
    deps = [
        "//base",
        "//formats/capture",
        "//formats/image:images",
        "//replayer:replay_proto",
        "//replayer/compare:comparison",
        "//runtime:selection",
    ],
)

cc_binary(
    name = "write_sample",
    testonly = True,
    srcs = ["write_sample.cc"],
    deps = [":report"],
)

sh_test(
    name = "report_test",
    size = "medium",
    srcs = ["report_test.sh"],
    data = [":write_sample"],
)
