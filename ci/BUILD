sh_library(
    name = "shell_test",
    srcs = ["shell_test.sh"],
    data = ["//:omprr"],
    visibility = ["//:__subpackages__"],
)
