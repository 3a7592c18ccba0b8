#include "runtime/offload/library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr::offload {
namespace {

// The API changes with each release, so no other version will do.
constexpr char kFileName[] = "libLLVMOffload.so.22.1";

void SetSize(const char* variable, uint64_t size) {
  if (size == 0) {
    unsetenv(variable);
  } else {
    setenv(variable, std::to_string(size).c_str(), /*replace=*/1);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Library>> Library::Load() {
  void* handle = dlopen(kFileName, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("LLVM 22's liboffload is not installed (", dlerror(),
                     "); Debian's package is liboffload-22"));
  }
  std::unique_ptr<Library> library(new Library);
#define OMPRR_FIND(name)                                                     \
  library->name = reinterpret_cast<decltype(&::name)>(dlsym(handle, #name)); \
  if (library->name == nullptr)                                              \
    return absl::UnavailableError(absl::StrCat(kFileName, " has no " #name));
  OMPRR_OFFLOAD_FUNCTIONS(OMPRR_FIND)
#undef OMPRR_FIND
  return library;
}

Library::~Library() { Stop().IgnoreError(); }

absl::Status Library::Start() {
  // Its pool would keep every launch's buffers, of up to 3 GiB each.
  setenv("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0", /*replace=*/1);
  SetSize("LIBOMPTARGET_STACK_SIZE", stack_size_);
  SetSize("LIBOMPTARGET_HEAP_SIZE", heap_size_);
  RETURN_IF_ERROR(Check(olInit(), "olInit"));
  started_ = true;

  std::vector<ol_device_handle_t> all;
  const auto collect = [](ol_device_handle_t device, void* list) {
    static_cast<decltype(all)*>(list)->push_back(device);
    return true;
  };
  RETURN_IF_ERROR(OFFLOAD_CALL(*this, olIterateDevices, collect, &all));
  for (ol_device_handle_t device : all) {
    ol_platform_handle_t platform = nullptr;
    ol_platform_backend_t kind = OL_PLATFORM_BACKEND_UNKNOWN;
    RETURN_IF_ERROR(OFFLOAD_CALL(*this, olGetDeviceInfo, device,
                                 OL_DEVICE_INFO_PLATFORM, sizeof(void*),
                                 static_cast<void*>(&platform)));
    RETURN_IF_ERROR(OFFLOAD_CALL(*this, olGetPlatformInfo, platform,
                                 OL_PLATFORM_INFO_BACKEND, sizeof(kind),
                                 &kind));
    devices_[kind].push_back(device);
    if (kind == OL_PLATFORM_BACKEND_HOST) host_ = device;
  }
  if (host_ != nullptr) return absl::OkStatus();
  return absl::InternalError("liboffload has no host device to copy from");
}

absl::Status Library::Stop() {
  devices_.clear();
  host_ = nullptr;
  return std::exchange(started_, false) ? Check(olShutDown(), "olShutDown")
                                        : absl::OkStatus();
}

absl::Status Library::SetSizes(uint64_t stack, uint64_t heap) {
  if (stack == stack_size_ && heap == heap_size_) return absl::OkStatus();
  if (used_) {
    return absl::FailedPreconditionError(
        "liboffload cannot change the stack or heap size of a device in use");
  }
  const auto counts = [this] {
    std::map<ol_platform_backend_t, size_t> result;
    for (const auto& [kind, devices] : devices_) result[kind] = devices.size();
    return result;
  };
  const auto before = counts();
  RETURN_IF_ERROR(Stop());
  stack_size_ = stack;
  heap_size_ = heap;
  RETURN_IF_ERROR(Start());
  // It leaves out a device that fails to start, and renumbers the rest.
  if (counts() == before) return absl::OkStatus();
  return absl::InternalError(
      "liboffload cannot start every GPU with the recorded "
      "LIBOMPTARGET_STACK_SIZE and LIBOMPTARGET_HEAP_SIZE");
}

std::vector<ol_device_handle_t> Library::DevicesOf(
    ol_platform_backend_t platform) const {
  const auto found = devices_.find(platform);
  if (found == devices_.end()) return {};
  return found->second;
}

ol_device_handle_t Library::Use(ol_platform_backend_t platform,
                                uint32_t index) {
  used_ = true;
  return devices_[platform].at(index);
}

absl::StatusOr<std::string> Library::Text(ol_device_handle_t device,
                                          ol_device_info_t what) const {
  size_t size = 0;
  RETURN_IF_ERROR(
      OFFLOAD_CALL(*this, olGetDeviceInfoSize, device, what, &size));
  std::vector<char> text(size + 1);
  RETURN_IF_ERROR(
      OFFLOAD_CALL(*this, olGetDeviceInfo, device, what, size, text.data()));
  return text.data();
}

absl::Status Library::Check(ol_result_t result, std::string_view call) {
  if (result == OL_SUCCESS) return absl::OkStatus();
  return {result->Code == OL_ERRC_OUT_OF_RESOURCES
              ? absl::StatusCode::kResourceExhausted
              : absl::StatusCode::kInternal,
          absl::StrCat(call, ": ",
                       result->Details == nullptr ? "error" : result->Details)};
}

}  // namespace omprr::offload
