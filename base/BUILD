load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//:__subpackages__"])

cc_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "base",
    srcs = [
        "file.cc",
        "text.cc",
    ],
    hdrs = [
        "bytes.h",
        "file.h",
        "pages.h",
        "processors.h",
        "range_map.h",
        "text.h",
    ],
    deps = [
        ":status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ["status_matchers.h"],
    deps = [
        ":status_macros",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
)

cc_test(
    name = "progress_test",
    size = "small",
    srcs = ["progress_test.cc"],
    deps = [
        ":base",
        ":progress",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "quiet_thread",
    hdrs = ["quiet_thread.h"],
)

cc_library(
    name = "ordered_jobs",
    srcs = ["ordered_jobs.cc"],
    hdrs = ["ordered_jobs.h"],
    deps = [
        ":quiet_thread",
        "//third_party:abseil",
    ],
)

cc_test(
    name = "ordered_jobs_test",
    size = "small",
    srcs = ["ordered_jobs_test.cc"],
    deps = [
        ":ordered_jobs",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "toolchain",
    srcs = ["toolchain.cc"],
    hdrs = ["toolchain.h"],
    deps = [":base"],
)
