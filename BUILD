load("//bazel:install_tree.bzl", "install_tree")

exports_files([".clang-tidy"])

install_tree(
    name = "omprr",
    files = {
        "//cli:main": "bin/omprr",
        "//formats:capture.proto": "share/omprr/capture.proto",
        "//recorder:libomp_alias.so": "lib/omprr/libomp_alias.so",
        "//recorder:libomprr.so": "lib/libomprr.so",
        "//recorder:libomprr_recorder.so": "lib/omprr/libomprr_recorder.so",
        "//recorder:omprr.h": "include/omprr.h",
        "//runtime/host:libomprr_host.so": "lib/omprr/libomprr_host.so",
    },
    main = "bin/omprr",
    visibility = ["//visibility:public"],
)

# libomprr.so where it is installed, for programs that link it.
filegroup(
    name = "libomprr",
    srcs = [":omprr"],
    output_group = "libomprr_so",
    visibility = ["//visibility:public"],
)
