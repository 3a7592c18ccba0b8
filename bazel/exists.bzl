"""A rule that checks labels without building them."""

exists = rule(
    doc = "Gives no files, and fails to be analysed if one of `targets` is gone.",
    implementation = lambda ctx: [],
    attrs = {"targets": attr.label_list(allow_files = True)},
)
