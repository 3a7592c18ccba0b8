#ifndef OMPRR_RUNTIME_HSA_DRIVER_H_
#define OMPRR_RUNTIME_HSA_DRIVER_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "runtime/cleanup_stack.h"
#include "runtime/driver_library.h"

namespace omprr::hsa {

// clang-format off
#define OMPRR_HSA_FUNCTIONS(X) \
  X(hsa_agent_get_info) \
  X(hsa_agent_iterate_isas) \
  X(hsa_amd_agent_iterate_memory_pools) \
  X(hsa_amd_agents_allow_access) \
  X(hsa_amd_memory_async_copy) \
  X(hsa_amd_memory_pool_allocate) \
  X(hsa_amd_memory_pool_free) \
  X(hsa_amd_memory_pool_get_info) \
  X(hsa_amd_pointer_info) \
  X(hsa_amd_profiling_get_dispatch_time) \
  X(hsa_amd_profiling_set_profiler_enabled) \
  X(hsa_amd_register_system_event_handler) \
  X(hsa_code_object_reader_create_from_memory) \
  X(hsa_code_object_reader_destroy) \
  X(hsa_executable_create_alt) \
  X(hsa_executable_destroy) \
  X(hsa_executable_freeze) \
  X(hsa_executable_get_symbol_by_name) \
  X(hsa_executable_load_agent_code_object) \
  X(hsa_executable_symbol_get_info) \
  X(hsa_init) \
  X(hsa_isa_get_info_alt) \
  X(hsa_iterate_agents) \
  X(hsa_queue_add_write_index_relaxed) \
  X(hsa_queue_create) \
  X(hsa_queue_destroy) \
  X(hsa_shut_down) \
  X(hsa_signal_create) \
  X(hsa_signal_destroy) \
  X(hsa_signal_store_screlease) \
  X(hsa_signal_wait_scacquire) \
  X(hsa_status_string) \
  X(hsa_system_get_info)
// clang-format on

// From ROCm 6.0.
// clang-format off
#define OMPRR_HSA_VMEM_FUNCTIONS(X) \
  X(hsa_amd_vmem_address_free) \
  X(hsa_amd_vmem_address_reserve) \
  X(hsa_amd_vmem_handle_create) \
  X(hsa_amd_vmem_handle_release) \
  X(hsa_amd_vmem_map) \
  X(hsa_amd_vmem_set_access) \
  X(hsa_amd_vmem_unmap)
// clang-format on

// The runtime, started for as long as this exists.
struct Driver {
  static absl::StatusOr<std::unique_ptr<Driver>> Open(
      const BackendOptions& options);

  explicit Driver(DriverLibrary opened) : library(std::move(opened)) {}

  // The one place where the runtime's results become statuses.
  absl::Status Check(hsa_status_t result, std::string_view call) const;

  DriverLibrary library;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define OMPRR_DECLARE(name) decltype(::name)* name = nullptr;
  OMPRR_HSA_FUNCTIONS(OMPRR_DECLARE)
  OMPRR_HSA_VMEM_FUNCTIONS(OMPRR_DECLARE)
#undef OMPRR_DECLARE
  bool has_virtual_memory = true;
  uint64_t ticks_per_second = 0;
  CleanupStack cleanup;
};

// For the runtime's iterate functions, with a std::vector<Item> as their data.
template <typename Item>
hsa_status_t Collect(Item item, void* items) {
  static_cast<std::vector<Item>*>(items)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

}  // namespace omprr::hsa

// Calls the runtime, and gives a status that names the call.
#define ROCR_CALL(driver, name, ...) \
  (driver).Check((driver).name(__VA_ARGS__), #name)

#endif  // OMPRR_RUNTIME_HSA_DRIVER_H_
