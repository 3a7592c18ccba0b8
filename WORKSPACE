workspace(name = "omprr")

load("//bazel:repositories.bzl", "omprr_repositories")

omprr_repositories()
