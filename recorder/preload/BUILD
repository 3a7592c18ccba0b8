load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

package(default_visibility = ["//recorder:__subpackages__"])

cc_library(
    name = "hooks",
    hdrs = ["hooks.h"],
    deps = ["//runtime/omp:abi"],
)

cc_binary(
    name = "libomprr.so",
    srcs = [
        "libomprr.cc",
        "//recorder:omprr.h",
    ],
    additional_linker_inputs = ["libomprr.map"],
    copts = ["-fno-exceptions"],
    linkopts = [
        "-Wl,-soname,libomprr.so",
        "-Wl,--version-script=$(location libomprr.map)",
        "-Wl,--no-undefined",
        # Its libm would be loaded in place of the one on the program's run path.
        "-Wl,--as-needed",
        # libomp and libomptarget keep pointers into it.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//recorder:__pkg__"],
    deps = [
        ":hooks",
        "//recorder:notes",
    ],
)
