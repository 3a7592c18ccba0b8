load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//recorder:__subpackages__"])

# What the interceptor keeps up to date, and hands to a snapshot.
cc_library(
    name = "source",
    srcs = [
        "allocation_table.cc",
        "caveats.cc",
        "host_mappings.cc",
        "mapping_watch.cc",
    ],
    hdrs = [
        "allocation_table.h",
        "caveats.h",
        "chunk_cache.h",
        "extent_set.h",
        "host_mappings.h",
        "mapping_watch.h",
        "source.h",
    ],
    deps = [
        "//base",
        "//formats/capture:capture_proto",
        "//runtime/survey",
    ],
)

cc_library(
    name = "reachable_memory",
    srcs = [
        "address_space.cc",
        "foreign_pointers.cc",
        "reachable_memory.cc",
        "region_reader.cc",
    ],
    hdrs = [
        "address_space.h",
        "foreign_pointers.h",
        "reachable_memory.h",
        "region_reader.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":source",
        "//base",
        "//formats/capture",
    ],
)

cc_library(
    name = "untouched_chunks",
    srcs = ["untouched_chunks.cc"],
    hdrs = ["untouched_chunks.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":source",
        "//base",
        "//formats/capture",
    ],
)

cc_library(
    name = "snapshot",
    srcs = [
        "hashed_snapshot.cc",
        "portable_pointers.cc",
        "portable_pointers.h",
        "region_surveys.cc",
        "region_surveys.h",
        "stored_snapshot.cc",
        "summariser.cc",
    ],
    hdrs = [
        "snapshot.h",
        "summariser.h",
    ],
    deps = [
        ":reachable_memory",
        ":source",
        ":untouched_chunks",
        "//base",
        "//formats/capture",
    ],
)

cc_test(
    name = "snapshot_test",
    size = "small",
    srcs = [
        "allocation_table_test.cc",
        "fake_device.h",
        "hashed_snapshot_test.cc",
        "mapping_watch_test.cc",
        "region_surveys_test.cc",
        "stored_snapshot_test.cc",
        "summariser_test.cc",
    ],
    deps = [
        ":snapshot",
        "//base:status_matchers",
    ],
)

cc_test(
    name = "untouched_chunks_test",
    size = "small",
    srcs = ["untouched_chunks_test.cc"],
    deps = [
        ":untouched_chunks",
        "//base:status_matchers",
    ],
)
