# Other workspaces know the schema by this label.
alias(
    name = "capture.proto",
    actual = "//formats/capture:capture.proto",
    visibility = ["//visibility:public"],
)
