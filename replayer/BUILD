cc_library(
    name = "replayer",
    srcs = [
        "explainer.cc",
        "machine.cc",
        "replay.cc",
        "result_file.cc",
        "session.cc",
    ],
    hdrs = [
        "explainer.h",
        "machine.h",
        "replay.h",
        "result_file.h",
        "session.h",
    ],
    visibility = [
        "//cli:__pkg__",
        "//replayer/tools:__pkg__",
    ],
    deps = [
        "//base:progress",
        "//replayer/explain:headlines",
        "//replayer/explain:hints",
        "//replayer/explain:reruns",
        "//replayer/explain/causes",
        "//replayer/plan:launch_selection",
        "//replayer/plan:planner",
        "//replayer/report",
        "//replayer/report:history",
        "//replayer/run:in_process_worker",
        "//replayer/verdict",
    ],
)
