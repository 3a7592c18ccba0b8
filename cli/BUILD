load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

cc_library(
    name = "commands_header",
    hdrs = ["commands.h"],
    deps = [
        "//recorder/launcher:record_arguments",
        "//replayer/verdict",
    ],
)

cc_library(
    name = "commands",
    srcs = [
        "check_command.cc",
        "compare_command.cc",
        "devices_command.cc",
        "doctor_command.cc",
        "dump_command.cc",
        "explain_command.cc",
        "extract_command.cc",
        "flags_command.cc",
        "import_command.cc",
        "list_command.cc",
        "output.cc",
        "output.h",
        "record_command.cc",
        "replay_command.cc",
        "run_options.cc",
        "run_options.h",
        "tune_command.cc",
    ],
    deps = [
        ":commands_header",
        "//base",
        "//base:progress",
        "//formats/capture",
        "//formats/recordings:import",
        "//recorder:notes",
        "//recorder:setup",
        "//recorder/launcher:run_program",
        "//replayer",
        "//replayer/compare",
        "//replayer/compare/runs",
        "//replayer/plan:launch_selection",
        "//replayer/report",
        "//replayer/report:printer",
        "//replayer/report:tool_summaries",
        "//replayer/tools:doctor",
        "//replayer/tools:dump",
        "//replayer/tools:extract",
        "//replayer/tools:flags",
        "//replayer/tools:tune",
    ],
)

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    visibility = ["//packaging:__pkg__"],
    deps = [
        ":commands_header",
        "//third_party:cli11",
    ],
)

# It finds the recorder and the plugins only in the tree that //:omprr lays out.
cc_binary(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        ":command_line",
        ":commands",
        ":commands_header",
        "//base:progress",
        "//formats/storage:records",
    ],
)
