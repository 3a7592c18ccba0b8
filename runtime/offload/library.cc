#include "runtime/offload/library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/toolchain.h"

namespace omprr::offload {
namespace {

// The API changes with each release, so no other versions will do.
constexpr int kVersions[] = {23, 22};

// Where the loader looks, or else beside a Clang of that version.
void* Open(int version, std::string& causes) {
  const std::string name = absl::StrCat("libLLVMOffload.so.", version, ".1");
  const std::string clang = absl::StrCat("clang-", version);
  const std::string folder = FirstWith(
      {LibrariesOf(FindOnPath(clang)), LibrariesOf(FindOnPath("clang")),
       LibrariesOf(InSdk("/compilers/" + clang))},
      name);
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr && !folder.empty())
    handle =
        dlopen(absl::StrCat(folder, "/", name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    absl::StrAppend(&causes, causes.empty() ? "" : "; ", dlerror());
  return handle;
}

// The header is LLVM 22's, and two functions have other parameters in 23.
template <typename Signature, typename Function>
Signature* As(Function* function) {
  return reinterpret_cast<Signature*>(reinterpret_cast<void*>(function));
}

void SetSize(const char* variable, uint64_t size) {
  if (size == 0) {
    unsetenv(variable);
  } else {
    setenv(variable, std::to_string(size).c_str(), /*replace=*/1);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Library>> Library::Load() {
  std::unique_ptr<Library> library(new Library);
  void* handle = nullptr;
  std::string causes;
  for (const int version : kVersions) {
    library->version_ = version;
    if ((handle = Open(version, causes)) != nullptr) break;
  }
  if (handle == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("LLVM 22's or 23's liboffload is not installed (", causes,
                     "); Debian's package is liboffload-22"));
  }
#define OMPRR_FIND(name)                                                     \
  library->name = reinterpret_cast<decltype(&::name)>(dlsym(handle, #name)); \
  if (library->name == nullptr)                                              \
    return absl::UnavailableError("liboffload has no " #name);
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
  // From 23 it takes options, and null starts every platform.
  RETURN_IF_ERROR(Check(
      version_ < 23 ? olInit() : As<ol_result_t(const void*)>(olInit)(nullptr),
      "olInit"));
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

absl::Status Library::Launch(ol_device_handle_t device,
                             ol_symbol_handle_t kernel,
                             const ol_kernel_launch_size_args_t& geometry,
                             std::span<const uint64_t> arguments) const {
  if (version_ < 23) {
    return OFFLOAD_CALL(*this, olLaunchKernel, nullptr, device, kernel,
                        arguments.data(), arguments.size_bytes(), &geometry);
  }
  std::vector<const void*> pointers;
  for (const uint64_t& argument : arguments) pointers.push_back(&argument);
  const std::vector<size_t> sizes(arguments.size(), sizeof(uint64_t));
  using Launch23 =
      ol_result_t(ol_queue_handle_t, ol_device_handle_t, ol_symbol_handle_t,
                  const ol_kernel_launch_size_args_t*, const void* properties,
                  size_t count, const void* const* values, const size_t* sizes);
  return Check(As<Launch23>(olLaunchKernel)(nullptr, device, kernel, &geometry,
                                            nullptr, pointers.size(),
                                            pointers.data(), sizes.data()),
               "olLaunchKernel");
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
