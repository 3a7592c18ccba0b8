cc_library(
    name = "checks",
    hdrs = ["checks.h"],
    visibility = ["//:__subpackages__"],
)
