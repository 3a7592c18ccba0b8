package(default_visibility = [
    "//cli:__subpackages__",
    "//recorder:__subpackages__",
    "//replayer:__subpackages__",
    "//runtime:__subpackages__",
])

exports_files(["plugin.map"])

cc_library(
    name = "device",
    hdrs = ["device.h"],
    deps = [
        "//formats:capture_proto",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "plugin_loader",
    srcs = ["plugin_loader.cc"],
    hdrs = ["plugin_loader.h"],
    deps = [":device"],
)

cc_library(
    name = "selection",
    srcs = [
        "device_selector.cc",
        "kernel_filter.cc",
    ],
    hdrs = [
        "device_selector.h",
        "kernel_filter.h",
    ],
    deps = [
        ":plugin_loader",
        "//base",
        "//formats:images",
    ],
)

cc_library(
    name = "image_choice",
    srcs = ["image_choice.cc"],
    hdrs = ["image_choice.h"],
    deps = [
        "//formats:capture_proto",
        "//formats:images",
    ],
)
