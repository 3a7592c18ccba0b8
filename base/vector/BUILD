load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

INSTRUCTION_SETS = {
    "Sse2": [],
    "Avx2": ["-mavx2"],
    "Avx512": ["-mavx512bw"],
}

[
    cc_library(
        name = name.lower(),
        srcs = [
            "loops.cc",
            "loops.h",
        ],
        copts = flags,
        local_defines = ["LOOPS=k%sLoops" % name],
    )
    for name, flags in INSTRUCTION_SETS.items()
]

cc_library(
    name = "vector",
    srcs = ["choice.cc"],
    hdrs = ["loops.h"],
    visibility = ["//:__subpackages__"],
    deps = [":" + name.lower() for name in INSTRUCTION_SETS],
)

cc_test(
    name = "loops_test",
    size = "small",
    srcs = ["loops_test.cc"],
    deps = [
        ":vector",
        "//base",
        "//third_party:gtest",
        "//third_party:xxhash",
    ],
)
