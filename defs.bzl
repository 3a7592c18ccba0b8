"""Rules that build an offload program, record it, and test its replay across devices.

docs/reference/ci.md has an example, and the lines that another workspace needs.
"""

load("@omprr_sdk//:paths.bzl", "SDK")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:capture.bzl", "capture")
load("//bazel:omp_program.bzl", "omp_program")

_BACKENDS = ["host", "cuda", "hsa"]

# The remote execution properties that choose a pool for each kind of GPU.
GPU_POOLS = {
    "cuda": {"Pool": "nvidia-gpu"},
    "hsa": {"Pool": "amd-gpu"},
}

def _on_hardware(backend, gpu_pools, kwargs):
    """Returns `kwargs` for a target that needs a real GPU."""
    return kwargs | {
        "exec_properties": kwargs.get("exec_properties", {}) | gpu_pools.get(backend, {}),
        "tags": kwargs.get("tags", []) + ["manual", "hardware", "requires-gpu-" + backend],
    }

def omprr_program(name, srcs, targets = _BACKENDS, reproducible = True, explain = False, bitwise = False, **kwargs):
    """Builds C or C++ sources with Clang, with an image for each offload target.

    Args:
      name: The executable's name.
      srcs: Its .c, .cc, .cpp or .cxx files.
      targets: Any of host, sm_NN and gfxNNN. cuda and hsa stand for the
        architectures in the flag --@omprr//corpus:gpus.
      reproducible: Whether to use the flags of `omprr flags --reproducible`.
      explain: Whether to add what `omprr explain` needs to name lines.
      bitwise: Whether to use the flags of `omprr flags --bitwise`.
      **kwargs: hdrs, copts, linkopts, libraries (shared ones), and the common attributes.
    """
    omp_program(
        name = name,
        srcs = srcs,
        targets = targets,
        reproducible = reproducible,
        plugin = Label("//replayer/explain/plugin") if explain else None,
        bitwise = Label("//bitwise") if bitwise else None,
        **kwargs
    )

def omprr_capture(name, program, args = [], backend = "host", hardware = False, options = [], gpu_pools = GPU_POOLS, **kwargs):
    """Runs a program under `omprr record`, and gives <name>.omprr.

    The build fails if the program does, or if no launch is captured.

    Args:
      name: The target's name.
      program: An executable that uses libomptarget, such as an omprr_program.
      args: Its arguments. $(location) names a file in `data`.
      backend: host, cuda or hsa.
      hardware: Whether a GPU backend is real. Otherwise it is simulated.
      options: For `omprr record`, such as ["--launches", "all"].
      gpu_pools: Each GPU backend's exec_properties, for hardware.
      **kwargs: data, env, and the common attributes.
    """
    if hardware and backend != "host":
        kwargs = _on_hardware(backend, gpu_pools, kwargs)
    capture(
        name = name,
        program = program,
        arguments = args,
        backend = backend,
        mode = "hardware" if hardware or backend == "host" else "simulated",
        options = options,
        **kwargs
    )

def omprr_replay_test(name, capture, backends = _BACKENDS, image = None, policy = None, options = [], gpu_pools = GPU_POOLS, **kwargs):
    """Tests that a capture gives the recorded outputs on each backend.

    The suite <name> holds <name>_host, <name>_cuda_simulated and <name>_hsa_simulated.
    The suite <name>_hardware holds <name>_cuda_hardware and <name>_hsa_hardware,
    which are manual, and fail without a real GPU. Each test leaves its result among
    its undeclared outputs, for `omprr compare`.

    Args:
      name: The suite's name.
      capture: An omprr_capture, or a capture file.
      backends: Any of host, cuda and hsa.
      image: Another build to take the kernels from.
      policy: A file of tolerances and expected differences.
      options: For `omprr replay`, such as ["--repetitions", "3"].
      gpu_pools: Each GPU backend's exec_properties, for hardware.
      **kwargs: For each test. shard_count divides the launches.
    """
    if not backends or [backend for backend in backends if backend not in _BACKENDS]:
        fail("%s: backends must be some of %s" % (name, ", ".join(_BACKENDS)))
    omprr = Label("//:tool")
    pipeline = Label("//ci:pipeline.sh")
    data = kwargs.pop("data", []) + [omprr, pipeline, capture]

    # The HSA simulator finds its libLLVM there.
    env = {"OMPRR_SDK": SDK} | kwargs.pop("env", {}) | {"OMPRR": "$(rootpath %s)" % omprr}

    # Bazel splits a test's arguments as a shell would.
    options = ["'%s'" % option.replace("$", "$$").replace("'", "'\\''") for option in options]
    for option, file in [("--image", image), ("--policy", policy)]:
        if file:
            data.append(file)
            options += [option, "$(rootpath %s)" % file]

    suites = {name: [], name + "_hardware": []}
    for backend in backends:
        if backend == "host":
            tests = [(name, "host", "hardware", kwargs)]
        else:
            tests = [
                (name, backend + "_simulated", "simulated", kwargs),
                (name + "_hardware", backend + "_hardware", "hardware", _on_hardware(backend, gpu_pools, kwargs)),
            ]
        for suite, suffix, mode, attributes in tests:
            suites[suite].append("%s_%s" % (name, suffix))
            sh_test(
                name = suites[suite][-1],
                srcs = [Label("//bazel:replay_test.sh")],
                args = ["$(rootpath %s)" % pipeline, mode, backend, "$(rootpath %s)" % capture] + options,
                data = data,
                env = env,
                **attributes
            )
    for suite, tests in suites.items():
        # An empty suite would mean every test in the package.
        if tests:
            manual = suite != name or "manual" in kwargs.get("tags", [])
            native.test_suite(
                name = suite,
                tests = tests,
                tags = ["manual"] if manual else [],
                visibility = kwargs.get("visibility"),
            )
