"""Builds a device plugin, and tests it against the common conformance suite."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")

def device_plugin(name, deps):
    """A loadable libomprr_<name>.so that exports only the plugin entry points.

    Args:
      name: The backend's name.
      deps: Libraries, with alwayslink, that define omprr::CreateBackend.
    """
    cc_binary(
        name = "libomprr_%s.so" % name,
        additional_linker_inputs = ["//runtime:plugin.map"],
        linkopts = [
            "-Wl,--version-script=$(location //runtime:plugin.map)",
            "-Wl,--undefined-version",
            "-Wl,--no-undefined",
        ],
        linkshared = True,
        visibility = ["//:__pkg__"],
        deps = deps,
    )

def conformance_test(name, backend, target, driver_calls = []):
    """Runs the conformance suite on a backend, as it is installed.

    Args:
      name: The test's name.
      backend: "host", or a GPU backend, which is then simulated.
      target: What the test kernels are compiled for.
      driver_calls: Those that the plugin cannot do without. Each is made to fail.
    """
    kernels = "//runtime:conformance_kernels_" + target
    cc_test(
        name = name,
        size = "small",
        data = ["//:omprr", kernels],
        args = ["--gtest_filter=-InjectedFailureTest.*:GpuConformanceTest.*"] if backend == "host" else [],
        env = {
            "CONFORMANCE_BACKEND": backend,
            "CONFORMANCE_CALLS": " ".join(driver_calls),
            "CONFORMANCE_KERNELS": "$(rootpath %s)" % kernels,
        },
        deps = ["//runtime:conformance_suite"],
    )
