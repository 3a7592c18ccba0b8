"""Compiles a .proto file with the protoc that matches the packaged library."""

load("@omprr_sdk//:paths.bzl", "DEBIAN")
load("@rules_cc//cc:defs.bzl", "cc_library")

def proto_messages(name, src, imports = [], deps = [], runtime = "protobuf_lite", **kwargs):
    """A cc_library of the messages in `src`.

    Args:
      name: The library's name.
      src: A .proto file in this package.
      imports: The .proto files that it imports.
      deps: The libraries of those files.
      runtime: "protobuf" for messages that are read as text.
      **kwargs: Passed to the cc_library.
    """
    stem = src.removesuffix(".proto")

    # Imports start from omprr's root, which is not "." in another workspace.
    root = Label("//:omprr").workspace_root or "."
    native.genrule(
        name = name + "_sources",
        srcs = [src] + imports,
        outs = [stem + ".pb.cc", stem + ".pb.h"],
        cmd = DEBIAN + "/usr/bin/protoc --proto_path={0} --cpp_out=$(GENDIR)/{0} $(location {1})".format(root, src),
    )
    cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        deps = deps + [Label("//third_party:" + runtime)],
        **kwargs
    )
