#include "runtime/hsa/driver.h"

#include "absl/strings/str_cat.h"

namespace omprr::hsa {

absl::StatusOr<std::unique_ptr<Driver>> Driver::Open(
    const BackendOptions& options) {
  ASSIGN_OR_RETURN(DriverLibrary library,
                   DriverLibrary::Open("libhsa-runtime64.so", options));
  auto driver = std::make_unique<Driver>(std::move(library));
#define OMPRR_FIND(name)                          \
  if (!driver->library.Find(#name, driver->name)) \
    return driver->library.TooOld(#name);
  OMPRR_HSA_FUNCTIONS(OMPRR_FIND)
#undef OMPRR_FIND
#define OMPRR_FIND(name) \
  driver->has_virtual_memory &= driver->library.Find(#name, driver->name);
  OMPRR_HSA_VMEM_FUNCTIONS(OMPRR_FIND)
#undef OMPRR_FIND

  const hsa_status_t started = driver->hsa_init();
  if (started == HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
    return absl::UnavailableError(
        "hsa_init finds no GPU: the amdgpu module is not loaded, or /dev/kfd "
        "is not accessible");
  }
  RETURN_IF_ERROR(driver->Check(started, "hsa_init"));
  driver->cleanup.Add([shut_down = driver->hsa_shut_down] { shut_down(); });
  RETURN_IF_ERROR(ROCR_CALL(*driver, hsa_system_get_info,
                            HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
                            &driver->ticks_per_second));
  // It takes a recent kernel as well as the functions.
  bool supported = false;
  driver->has_virtual_memory =
      driver->has_virtual_memory &&
      driver->hsa_system_get_info(HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED,
                                  &supported) == HSA_STATUS_SUCCESS &&
      supported;
  return driver;
}

absl::Status Driver::Check(hsa_status_t result, std::string_view call) const {
  if (result == HSA_STATUS_SUCCESS) return absl::OkStatus();
  const char* text = nullptr;
  if (hsa_status_string(result, &text) != HSA_STATUS_SUCCESS || text == nullptr)
    text = "error";
  return {result == HSA_STATUS_ERROR_OUT_OF_RESOURCES
              ? absl::StatusCode::kResourceExhausted
              : absl::StatusCode::kInternal,
          absl::StrCat(call, ": ", text, " (0x", absl::Hex(result), ")")};
}

}  // namespace omprr::hsa
