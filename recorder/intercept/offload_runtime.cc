#include "recorder/intercept/offload_runtime.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace omprr {
namespace {

thread_local int own_work_depth = 0;

struct OwnWork {
  OwnWork() { ++own_work_depth; }
  ~OwnWork() { --own_work_depth; }
};

template <typename Function>
void Find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

absl::Status CopyStatus(int result, uint64_t address, uint64_t size) {
  if (result == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("omp_target_memcpy failed for ",
                                          ByteSize(size), " at ",
                                          HexAddress(address)));
}

}  // namespace

OffloadRuntime::OffloadRuntime(const OffloadFunctions& real) : real_(real) {
  Dl_info info = {};
  dladdr(reinterpret_cast<void*>(real.register_lib), &info);
  file_name_ = Basename(info.dli_fname);
  library_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  Find(library_, "omp_get_num_devices", get_num_devices_);
  Find(library_, "omp_get_default_device", get_default_device_);
  Find(library_, "omp_get_mapped_ptr", get_mapped_ptr_);
  Find(library_, "omp_target_alloc", target_alloc_);
  Find(library_, "omp_target_free", target_free_);
}

bool OffloadRuntime::IsOwnWork() { return own_work_depth > 0; }

void OffloadRuntime::SetDefaultDevice(int device) const {
  void (*set_defaults)(const char*) = nullptr;
  void (*set_default_device)(int) = nullptr;
  Find(library_, "kmp_set_defaults", set_defaults);
  Find(library_, "omp_set_default_device", set_default_device);
  // The first is for threads yet to start, the second for this one.
  set_defaults(absl::StrCat("OMP_DEFAULT_DEVICE=", device).c_str());
  set_default_device(device);
}

void OffloadRuntime::Prepare(const omp::SourceIdent* location,
                             int device) const {
  const OwnWork own_work;
  Call(real_.data_begin, location, device, {});
}

std::vector<uint64_t> OffloadRuntime::Translate(
    const omp::SourceIdent* location, int device,
    std::span<const HostRange> ranges) const {
  // As a member, an entry leaves the reference counts alone. As an implicit
  // one, it may be mapped only in part.
  constexpr int64_t kLookUp =
      omp::kMapReturnParameter | omp::kMapImplicit | int64_t{1} << 48;
  std::vector<void*> begins;
  std::vector<int64_t> sizes;
  for (const HostRange& range : ranges) {
    begins.push_back(PointerTo(range.begin));
    sizes.push_back(range.size);
  }
  std::vector<void*> results = begins;
  std::vector<int64_t> types(ranges.size(), kLookUp);
  const OwnWork own_work;
  Call(real_.data_begin, location, device,
       {static_cast<int32_t>(ranges.size()), results.data(), begins.data(),
        sizes.data(), types.data()});
  std::vector<uint64_t> addresses;
  addresses.reserve(results.size());
  for (void* result : results) addresses.push_back(AddressOf(result));
  return addresses;
}

bool OffloadRuntime::MapsInPlace(const omp::SourceIdent* location,
                                 int device) const {
  int64_t size = sizeof(size);
  int64_t type = omp::kMapReturnParameter;
  void* variable = &size;
  void* result = variable;
  const OwnWork own_work;
  Call(real_.data_begin, location, device,
       {1, &result, &variable, &size, &type});
  type = 0;
  Call(real_.data_end, location, device,
       {1, &variable, &variable, &size, &type});
  return result == variable;
}

uint64_t OffloadRuntime::MappedAddress(int device,
                                       uint64_t host_address) const {
  if (host_address == 0) return 0;
  return AddressOf(get_mapped_ptr_(PointerTo(host_address), device));
}

uint64_t OffloadRuntime::Allocate(int device, uint64_t size) const {
  return AddressOf(target_alloc_(size, device));
}

void OffloadRuntime::Free(int device, uint64_t address) const {
  target_free_(PointerTo(address), device);
}

absl::Status OffloadRuntime::Write(int device, uint64_t address,
                                   std::string_view bytes) const {
  // The number after the last device's means the host.
  return CopyStatus(
      real_.target_memcpy(PointerTo(address), bytes.data(), bytes.size(), 0, 0,
                          device, device_count()),
      address, bytes.size());
}

absl::Status OffloadRuntime::Fill(int device, uint64_t address, uint64_t size,
                                  uint32_t word) const {
  const OwnWork own_work;
  const std::vector<uint32_t> words(
      std::min<uint64_t>(size / sizeof(word) + 1, 1 << 18), word);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()),
                               words.size() * sizeof(word));
  for (uint64_t at = 0; at < size; at += bytes.size()) {
    RETURN_IF_ERROR(Write(device, address + at, bytes.substr(0, size - at)));
  }
  return absl::OkStatus();
}

absl::Status OffloadRuntime::Read(int device, uint64_t address,
                                  std::span<char> bytes) const {
  const OwnWork own_work;
  return CopyStatus(
      real_.target_memcpy(bytes.data(), PointerTo(address), bytes.size(), 0, 0,
                          device_count(), device),
      address, bytes.size());
}

}  // namespace omprr
