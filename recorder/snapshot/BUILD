package(default_visibility = ["//recorder:__subpackages__"])

cc_test(
    name = "untouched_chunks_test",
    size = "small",
    srcs = ["untouched_chunks_test.cc"],
    deps = [
        ":untouched_chunks",
        "//base:status_matchers",
        "//recorder/intercept:loaded_libraries",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["untouched_chunks*"],
    ),
)

cc_library(
    name = "untouched_chunks",
    srcs = ["untouched_chunks.cc"],
    hdrs = ["untouched_chunks.h"],
    deps = [
        "//base",
        "//formats/capture",
    ],
)
