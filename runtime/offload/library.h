#ifndef OMPRR_RUNTIME_OFFLOAD_LIBRARY_H_
#define OMPRR_RUNTIME_OFFLOAD_LIBRARY_H_

#include <OffloadAPI.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr::offload {

// clang-format off
#define OMPRR_OFFLOAD_FUNCTIONS(X) \
  X(olCreateProgram) \
  X(olDestroyProgram) \
  X(olGetDeviceInfo) \
  X(olGetDeviceInfoSize) \
  X(olGetPlatformInfo) \
  X(olGetSymbol) \
  X(olGetSymbolInfo) \
  X(olInit) \
  X(olIsValidBinary) \
  X(olIterateDevices) \
  X(olLaunchKernel) \
  X(olMemAlloc) \
  X(olMemFree) \
  X(olMemcpy) \
  X(olShutDown)
// clang-format on

// LLVM's liboffload, loaded at run time and never unloaded.
class Library {
 public:
  // Unavailable if it is not installed.
  static absl::StatusOr<std::unique_ptr<Library>> Load();

  Library(const Library&) = delete;
  ~Library();

  // Starts every driver that liboffload can find.
  absl::Status Start();

  // liboffload takes these only from the environment, as it starts. To change
  // them is to start it again, so nothing may have been created on a device.
  absl::Status SetSizes(uint64_t stack, uint64_t heap);

  // In the driver's order. A new start gives new handles.
  std::vector<ol_device_handle_t> DevicesOf(
      ol_platform_backend_t platform) const;

  // Stands for the host in a copy. To allocate or load on it crashes LLVM 22.
  ol_device_handle_t host() const { return host_; }

  // For creating something on the device.
  ol_device_handle_t Use(ol_platform_backend_t platform, uint32_t index);

  // 22 or 23.
  int version() const { return version_; }

  // Waits for the kernel.
  absl::Status Launch(ol_device_handle_t device, ol_symbol_handle_t kernel,
                      const ol_kernel_launch_size_args_t& geometry,
                      std::span<const uint64_t> arguments) const;

  absl::StatusOr<std::string> Text(ol_device_handle_t device,
                                   ol_device_info_t what) const;

  // The one place where liboffload's results become statuses.
  static absl::Status Check(ol_result_t result, std::string_view call);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define OMPRR_DECLARE(name) decltype(::name)* name = nullptr;
  OMPRR_OFFLOAD_FUNCTIONS(OMPRR_DECLARE)
#undef OMPRR_DECLARE

 private:
  Library() = default;

  absl::Status Stop();

  int version_ = 0;
  bool started_ = false;
  bool used_ = false;
  uint64_t stack_size_ = 0;
  uint64_t heap_size_ = 0;
  std::map<ol_platform_backend_t, std::vector<ol_device_handle_t>> devices_;
  ol_device_handle_t host_ = nullptr;
};

}  // namespace omprr::offload

// Calls liboffload, and gives a status that names the call.
#define OFFLOAD_CALL(library, name, ...) \
  ::omprr::offload::Library::Check((library).name(__VA_ARGS__), #name)

#endif  // OMPRR_RUNTIME_OFFLOAD_LIBRARY_H_
