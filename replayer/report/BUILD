load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:proto.bzl", "proto_messages")

package(default_visibility = [
    "//cli:__pkg__",
    "//replayer:__subpackages__",
])

proto_messages(
    name = "report_proto",
    src = "report.proto",
    imports = [
        "//formats/capture:capture.proto",
        "//replayer/verdict:judgement.proto",
    ],
    deps = ["//replayer/verdict:judgement_proto"],
)

cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    deps = [
        ":report_proto",
        "//formats/image:images",
        "//runtime:selection",
    ],
)

cc_library(
    name = "history",
    srcs = ["history.cc"],
    hdrs = ["history.h"],
    deps = [
        ":report_proto",
        "//formats/capture",
        "//replayer/verdict",
    ],
)

cc_library(
    name = "printer",
    srcs = [
        "printer.cc",
        "text_table.cc",
    ],
    hdrs = [
        "printer.h",
        "text_table.h",
    ],
    deps = ["//base"],
)

cc_library(
    name = "report",
    srcs = [
        "capture_summary.cc",
        "charts.cc",
        "charts.h",
        "compare_text.cc",
        "compare_text.h",
        "device_table.cc",
        "excerpt.cc",
        "excerpt.h",
        "explain_html.cc",
        "explain_html.h",
        "explain_text.cc",
        "explain_text.h",
        "explain_wording.cc",
        "explain_wording.h",
        "finding_list.cc",
        "finding_list.h",
        "forms.cc",
        "history_table.cc",
        "history_table.h",
        "html.cc",
        "html_parts.cc",
        "html_parts.h",
        "json.cc",
        "judgement_text.cc",
        "judgement_text.h",
        "junit.cc",
        "kernel_summary.cc",
        "kernel_summary.h",
        "kernel_totals.h",
        "listing.cc",
        "markup.cc",
        "markup.h",
        "mismatch_list.cc",
        "mismatch_list.h",
        "replay_text.cc",
        "replay_text.h",
        "runs_html.cc",
        "runs_html.h",
        "runs_text.cc",
        "runs_text.h",
        "sarif.cc",
        "sarif.h",
        "standing.h",
        "style_sheet.h",
        "tune_text.cc",
        "tune_text.h",
        "wording.cc",
        "wording.h",
    ],
    hdrs = [
        "capture_summary.h",
        "device_table.h",
        "forms.h",
        "html.h",
        "json.h",
        "junit.h",
        "listing.h",
    ],
    deps = [
        ":names",
        ":printer",
        ":report_proto",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//formats/image:images",
        "//formats/image:source_path",
        "//replayer/verdict",
        "//replayer/verdict:difference",
        "//runtime:plugin_loader",
        "//runtime:selection",
        "//third_party:json",
    ],
)

cc_library(
    name = "tool_summaries",
    srcs = [
        "dump_summary.cc",
        "extract_summary.cc",
    ],
    hdrs = [
        "dump_summary.h",
        "extract_summary.h",
    ],
    deps = [
        ":names",
        ":printer",
        "//base",
        "//formats/capture",
        "//replayer/tools:extract",
        "//replayer/tools:npy",
        "//runtime:plugin_loader",
    ],
)

cc_test(
    name = "forms_test",
    size = "small",
    srcs = ["forms_test.cc"],
    deps = [
        ":history",
        ":report",
        "//third_party:gtest",
        "//third_party:json",
    ],
)

cc_binary(
    name = "write_sample",
    testonly = True,
    srcs = ["write_sample.cc"],
    deps = [
        ":history",
        ":report",
    ],
)

sh_test(
    name = "report_test",
    size = "medium",
    srcs = ["report_test.sh"],
    data = [":write_sample"],
)
