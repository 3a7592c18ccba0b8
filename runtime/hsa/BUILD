load("@rules_cc//cc:defs.bzl", "cc_library")
load("//runtime:plugin.bzl", "conformance_test", "device_plugin")

cc_library(
    name = "plugin",
    srcs = [
        "agent.cc",
        "agent.h",
        "driver.cc",
        "driver.h",
        "hsa_module.cc",
        "hsa_module.h",
        "hsa_plugin.cc",
    ],
    deps = [
        "//base",
        "//formats/image:amd_metadata",
        "//runtime:device",
        "//runtime:driver_library",
        "//third_party:hsa_headers",
    ],
    alwayslink = True,
)

device_plugin(
    name = "hsa",
    deps = [":plugin"],
)

conformance_test(
    name = "conformance_test",
    backend = "hsa",
    driver_calls = [
        "hsa_agent_get_info",
        "hsa_agent_iterate_isas",
        "hsa_amd_agent_iterate_memory_pools",
        "hsa_amd_agents_allow_access",
        "hsa_amd_memory_async_copy",
        "hsa_amd_memory_pool_allocate",
        "hsa_amd_memory_pool_get_info",
        "hsa_amd_profiling_get_dispatch_time",
        "hsa_amd_vmem_address_reserve",
        "hsa_amd_vmem_handle_create",
        "hsa_amd_vmem_map",
        "hsa_amd_vmem_set_access",
        "hsa_code_object_reader_create_from_memory",
        "hsa_executable_create_alt",
        "hsa_executable_freeze",
        "hsa_executable_get_symbol_by_name",
        "hsa_executable_load_agent_code_object",
        "hsa_executable_symbol_get_info",
        "hsa_init",
        "hsa_iterate_agents",
        "hsa_queue_create",
        "hsa_signal_create",
        "hsa_system_get_info",
    ],
    target = "gfx90a",
)
