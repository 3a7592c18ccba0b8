// NVIDIA and AMD GPUs through LLVM's liboffload. No call is given a queue, so
// each waits for its work.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "runtime/cleanup_stack.h"
#include "runtime/device.h"
#include "runtime/offload/library.h"
#include "runtime/offload/offload_module.h"
#include "runtime/offload/vendor.h"

namespace omprr {
namespace offload {
namespace {

// liboffload promises no alignment, but both drivers give at least this.
constexpr uint64_t kAllocationAlignment = 256;

class OffloadDevice : public Device {
 public:
  explicit OffloadDevice(const Gpu& gpu) : gpu_(gpu), library_(gpu.library) {}
  ~OffloadDevice() override {
    gpu_.vendor.driver.VaryArithmetic({}).IgnoreError();
  }

  absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) override {
    return LoadModule(gpu_, image);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t alignment) override {
    void* memory = nullptr;
    const absl::Status status = OFFLOAD_CALL(
        library_, olMemAlloc, gpu_.Use(), OL_ALLOC_TYPE_DEVICE,
        size + (alignment > kAllocationAlignment ? alignment : 0), &memory);
    // Its error codes do not tell a lack of memory from other failures.
    if (!status.ok()) return absl::ResourceExhaustedError(status.message());
    auto buffer = std::make_unique<DriverBuffer>();
    buffer->cleanup.Add([this, memory] { library_.olMemFree(memory); });
    buffer->start = RoundUp(AddressOf(memory), alignment);
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(
      uint64_t /*address*/, uint64_t /*size*/) override {
    return absl::UnavailableError("liboffload cannot allocate at an address");
  }

  uint64_t granule() const override { return kPageSize; }

  absl::Status Write(uint64_t address, std::string_view bytes) override {
    if (bytes.empty()) return absl::OkStatus();
    return OFFLOAD_CALL(library_, olMemcpy, nullptr, PointerTo(address),
                        gpu_.Use(), bytes.data(), library_.host(),
                        bytes.size());
  }

  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    if (bytes.empty()) return absl::OkStatus();
    return OFFLOAD_CALL(library_, olMemcpy, nullptr, bytes.data(),
                        library_.host(), PointerTo(address), gpu_.Use(),
                        bytes.size());
  }

  absl::Status SetSizes(uint64_t stack, uint64_t heap) override {
    // On AMD the heap is no business of the driver's.
    const bool has_heap = gpu_.vendor.platform == OL_PLATFORM_BACKEND_CUDA;
    return library_.SetSizes(stack, has_heap ? heap : 0);
  }

  std::string ApproximateInstructions() override {
    return gpu_.vendor.driver.ApproximateInstructions();
  }

  std::string FaultPlace() override { return gpu_.vendor.driver.FaultPlace(); }
  void Check(checks::Session* session) override {
    gpu_.vendor.driver.Check(session);
  }

  absl::Status VaryArithmetic(const ArithmeticVariation& variation) override {
    return gpu_.vendor.driver.VaryArithmetic(variation);
  }

  std::optional<uint64_t> FaultAddress() override {
    return gpu_.vendor.driver.FaultAddress();
  }

 private:
  const Gpu gpu_;
  Library& library_;
};

class OffloadBackend : public Backend {
 public:
  absl::Status Start(const BackendOptions& options) {
    ASSIGN_OR_RETURN(library_, Library::Load());
    std::string causes;
    const auto note = [&](std::string_view backend, const absl::Status& why) {
      absl::StrAppend(&causes, "; ", backend, ": ", why.message());
    };
    for (const std::string_view backend : {"cuda", "hsa"}) {
      absl::StatusOr<Vendor> vendor = Vendor::Open(backend, options);
      if (vendor.ok()) {
        vendors_.push_back(*std::move(vendor));
      } else {
        note(backend, vendor.status());
      }
    }
    if (!vendors_.empty()) RETURN_IF_ERROR(library_->Start());
    for (const Vendor& vendor : vendors_) {
      if (const absl::Status status = AddDevices(vendor); !status.ok()) {
        note(vendor.plugin->devices()[0].backend(), status);
      }
    }
    if (!devices_.empty()) return absl::OkStatus();
    return absl::UnavailableError(absl::StrCat(
        "liboffload has no GPU, and its host device runs no kernels", causes));
  }

  const std::vector<pb::Device>& devices() const override { return devices_; }

  absl::StatusOr<std::unique_ptr<Device>> Open(uint32_t index) override {
    if (index >= devices_.size())
      return absl::NotFoundError(absl::StrCat("there is no offload:", index));
    return std::make_unique<OffloadDevice>(
        Gpu{*library_, *vendor_of_[index], devices_[index]});
  }

 private:
  absl::Status AddDevices(const Vendor& vendor) {
    const std::vector<pb::Device>& known = vendor.plugin->devices();
    // Only their order says which is which.
    const size_t count = library_->DevicesOf(vendor.platform).size();
    if (count != known.size()) {
      return absl::UnavailableError(absl::StrCat("liboffload starts ", count,
                                                 " of the driver's ",
                                                 known.size(), " GPUs"));
    }
    ASSIGN_OR_RETURN(
        const std::string version,
        library_->Text(library_->host(), OL_DEVICE_INFO_DRIVER_VERSION));
    for (pb::Device device : known) {
      device.set_offload_index(devices_.size());
      AddFact(device, "liboffload", version);
      devices_.push_back(std::move(device));
      vendor_of_.push_back(&vendor);
    }
    return absl::OkStatus();
  }

  std::vector<Vendor> vendors_;
  std::unique_ptr<Library> library_;
  std::vector<pb::Device> devices_;
  std::vector<const Vendor*> vendor_of_;  // By device.
};

}  // namespace
}  // namespace offload

absl::StatusOr<std::unique_ptr<Backend>> CreateBackend(
    const BackendOptions& options) {
  auto backend = std::make_unique<offload::OffloadBackend>();
  RETURN_IF_ERROR(backend->Start(options));
  return backend;
}

}  // namespace omprr
