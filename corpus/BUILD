load("@bazel_skylib//rules:common_settings.bzl", "string_flag")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:omp_program.bzl", "omp_program")
load(":corpus.bzl", "corpus_list", "corpus_program", "fortran_program")

package(default_visibility = ["//:__subpackages__"])

exports_files([
    "check.h",
    "contraction.c",
    "function_pointers.c",
    "heat.c",
    "kernel_heap.cc",
    "round_trip_test.sh",
    "shock_tube.c",
    "virtual_calls.cc",
])

# The architectures of the GPU images: --//corpus:gpus=sm_80,sm_90,gfx942
string_flag(
    name = "gpus",
    build_setting_default = "sm_90,gfx90a",
    visibility = ["//visibility:public"],
)

# Exact: the same bits on every backend.

corpus_program(
    name = "address_like_integers",
    src = "address_like_integers.c",
    copts = ["-fno-pie"],
    linkopts = ["-no-pie"],
    # Their images can call malloc, and these integers can lie in CUDA's heap.
    not_with = {
        "clang22": ["cuda"],
        "clang23": ["cuda"],
    },
)

corpus_program(
    name = "array_sections",
    src = "array_sections.c",
)

corpus_program(
    name = "associated_memory",
    src = "associated_memory.c",
)

corpus_program(
    name = "attached_pointers",
    src = "attached_pointers.c",
)

corpus_program(
    name = "bitonic_sort",
    src = "bitonic_sort.c",
)

corpus_program(
    name = "data_regions",
    src = "data_regions.c",
)

corpus_program(
    name = "device_pointers",
    src = "device_pointers.c",
)

corpus_program(
    name = "firstprivate",
    src = "firstprivate.c",
)

corpus_program(
    name = "global_constructors",
    src = "global_constructors.cc",
)

corpus_program(
    name = "global_pointers",
    src = "global_pointers.c",
)

corpus_program(
    name = "globals",
    src = "globals.c",
)

corpus_program(
    name = "heat",
    src = "heat.c",
)

corpus_program(
    name = "histogram",
    src = "histogram.c",
)

corpus_program(
    name = "host_built_list",
    src = "host_built_list.c",
)

corpus_program(
    name = "host_threads",
    src = "host_threads.c",
)

corpus_program(
    name = "indirect_calls",
    src = "indirect_calls.c",
)

corpus_program(
    name = "kernel_built_tree",
    src = "kernel_built_tree.c",
)

corpus_program(
    name = "kernel_heap",
    src = "kernel_heap.cc",
    backends = ["host"],
    cannot_cross = "No GPU's driver tells what lies in its heap.",
)

corpus_program(
    name = "lambdas",
    src = "lambdas.cc",
)

corpus_program(
    name = "library_functions",
    src = "library_functions.c",
    backends = ["host"],
    cannot_cross = "It points into the CPU's maths library.",
)

corpus_program(
    name = "linked_globals",
    src = "linked_globals.c",
)

corpus_program(
    name = "lu_in_place",
    src = "lu_in_place.c",
)

corpus_program(
    name = "map_modifiers",
    src = "map_modifiers.c",
    copts = ["-fopenmp-extensions"],
)

corpus_program(
    name = "mappers",
    src = "mappers.cc",
)

corpus_program(
    name = "matrix_multiply",
    src = "matrix_multiply.c",
)

corpus_program(
    name = "member_functions",
    src = "member_functions.cc",
)

corpus_program(
    name = "no_mappings",
    src = "no_mappings.c",
    # Its empty kernel is no evidence about another image.
    incomplete_on = {
        "cuda": "changed nothing",
        "host": "changed nothing",
        "hsa": "changed nothing",
    },
)

corpus_program(
    name = "nowait_depend",
    src = "nowait_depend.c",
)

corpus_program(
    name = "partial_structs",
    src = "partial_structs.c",
)

corpus_program(
    name = "reductions",
    src = "reductions.c",
)

corpus_program(
    name = "rounding_mode",
    src = "rounding_mode.c",
    backends = ["host"],
    cannot_cross = "Only a kernel on the CPU inherits the thread's rounding mode.",
)

corpus_program(
    name = "sequential_and_parallel",
    src = "sequential_and_parallel.c",
)

corpus_program(
    name = "several_devices",
    src = "several_devices.c",
)

corpus_program(
    name = "sparse_product",
    src = "sparse_product.c",
)

corpus_program(
    name = "static_locals",
    src = "static_locals.c",
)

corpus_program(
    name = "stencil_3d",
    src = "stencil_3d.c",
)

corpus_program(
    name = "stream",
    src = "stream.c",
)

corpus_program(
    name = "structs",
    src = "structs.c",
)

corpus_program(
    name = "synchronisation",
    src = "synchronisation.c",
)

corpus_program(
    name = "unified_objects",
    src = "unified_objects.cc",
    copts = ["-Wno-openmp-mapping"],
)

corpus_program(
    name = "virtual_calls",
    src = "virtual_calls.cc",
    # Its CPU image calls __llvm_omp_indirect_call_lookup, and does not link.
    not_with = {"clang23": ["host"]},
)

corpus_program(
    name = "zero_length_sections",
    src = "zero_length_sections.c",
)

corpus_program(
    name = "bare_kernel",
    src = "bare_kernel.c",
    backends = [
        "cuda",
        "hsa",
    ],
    cannot_cross = "Clang has no bare kernels for the CPU.",
    copts = ["-fopenmp-extensions"],
    # Their images for AMD export no variable by which to find its static one.
    not_with = {toolchain: ["hsa"] for toolchain in [
        "clang22",
        "clang22_lto",
        "clang23",
    ]},
)

corpus_program(
    name = "function_pointers",
    src = "function_pointers.c",
    backends = [
        "host",
        "hsa",
    ],
    cannot_cross = "CUDA's driver does not tell where a function is. See docs/reference/gpus.md.",
)

# Exact, and whole applications.

corpus_program(
    name = "conjugate_gradient",
    src = "conjugate_gradient.c",
)

corpus_program(
    name = "n_body",
    src = "n_body.c",
)

corpus_program(
    name = "shock_tube",
    src = "shock_tube.c",
)

# Vendor-dependent: the same bits on one device, and others on the next.

corpus_program(
    name = "contraction",
    src = "contraction.c",
    cause = "contraction",
    difference = "rounding",
    kind = "vendor_dependent",
    reproducible = False,
)

corpus_program(
    name = "maths_library",
    src = "maths_library.c",
    cause = "maths_library",
    difference = "rounding",
    kind = "vendor_dependent",
)

corpus_program(
    name = "reduction_order",
    src = "reduction_order.c",
    cause = "reduction_order",
    difference = "rounding",
    kind = "vendor_dependent",
)

corpus_program(
    name = "team_geometry",
    src = "team_geometry.c",
    cause = "geometry",
    difference = "gross",
    kind = "vendor_dependent",
)

# Nondeterministic: the bits depend on the schedule.

corpus_program(
    name = "float_atomics",
    src = "float_atomics.c",
    kind = "nondeterministic",
)

corpus_program(
    name = "race",
    src = "race.c",
    kind = "nondeterministic",
)

corpus_list(name = "programs")

[fortran_program(name = file[len("fortran/"):-len(".f90")]) for file in glob(["fortran/*.f90"])]

filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.cc",
        "*.h",
        "fortran/*.f90",
    ]),
)

# For the demo.
omp_program(
    name = "heat_changed",
    srcs = ["heat.c"],
    hdrs = ["check.h"],
    copts = ["-DDIFFUSION=0x1.0000000000001p-3"],
)

omp_program(
    name = "contraction_reproducible",
    srcs = ["contraction.c"],
    hdrs = ["check.h"],
    reproducible = True,
    targets = [
        "host",
        "cuda",
        "hsa",
    ],
)

# The whole corpus takes --test_env=OMPRR_SIM_UNHELPFUL=1.
# These few programs keep that mode working.
[
    sh_test(
        name = "%s_%s_unhelpful_test" % (program, backend),
        size = "small",
        srcs = ["round_trip_test.sh"],
        args = [
            "$(rootpath %s)" % program,
            backend,
        ],
        data = [
            program,
            "//ci:shell_test",
        ],
        env = {
            "KIND": "exact",
            "OMPRR_SIM_UNHELPFUL": "1",
        },
    )
    for program, backend in [
        ("static_locals", "cuda"),
        ("attached_pointers", "cuda"),
        ("attached_pointers", "hsa"),
    ]
]
