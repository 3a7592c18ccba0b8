// The CPU as a device. Its memory is this process's own, so a kernel's fault is
// the process's fault.

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/pages.h"
#include "base/text.h"
#include "runtime/device.h"
#include "runtime/host/description.h"
#include "runtime/host/heap_watch.h"
#include "runtime/host/host_module.h"

namespace omprr {
namespace {

// Inaccessible pages on each side make a kernel that runs off the end fault.
constexpr uint64_t kGuardSize = 64 << 10;

class Mapping : public Buffer {
 public:
  Mapping(void* start, uint64_t size, uint64_t guard)
      : start_(start), size_(size), guard_(guard) {}
  ~Mapping() override { munmap(start_, size_); }

  uint64_t address() const override { return AddressOf(start_) + guard_; }

 private:
  void* start_;
  uint64_t size_;
  uint64_t guard_;
};

absl::Status OutOfMemory(uint64_t size) {
  return absl::ResourceExhaustedError(absl::StrCat(
      "cannot allocate ", ByteSize(size), ": ", std::strerror(errno)));
}

class HostDevice : public Device {
 public:
  absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) override {
    return LoadHostModule(image);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t /*alignment*/) override {
    const uint64_t total = size + 2 * kGuardSize;
    void* start =
        mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return OutOfMemory(size);
    auto mapping = std::make_unique<Mapping>(start, total, kGuardSize);
    if (mprotect(PointerTo(mapping->address()), size, PROT_READ | PROT_WRITE)) {
      return OutOfMemory(size);
    }
    return mapping;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                     uint64_t size) override {
    void* start =
        mmap(PointerTo(address), size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (start != MAP_FAILED) {
      // Linux before 4.17 takes the address as a hint.
      auto mapping = std::make_unique<Mapping>(start, size, 0);
      if (mapping->address() == address) return mapping;
    }
    return absl::UnavailableError(
        absl::StrCat("address ", HexAddress(address), " is taken"));
  }

  uint64_t granule() const override { return kPageSize; }

  absl::Status Write(uint64_t address, std::string_view bytes) override {
    // One call costs less than a fault for each new page.
    if (bytes.size() >= 4 * kPageSize) {
      PrepareForWriting(PointerTo(RoundDown(address, kPageSize)), bytes.size());
    }
    std::memcpy(PointerTo(address), bytes.data(), bytes.size());
    return absl::OkStatus();
  }

  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    std::memcpy(bytes.data(), PointerTo(address), bytes.size());
    return absl::OkStatus();
  }

  void AdoptObjects(std::span<const MemoryRange> objects,
                    char filler) override {
    heap_watch::BeginLaunch(filler);
    for (const auto& [address, size] : objects)
      heap_watch::Adopt(address, size);
  }

  std::optional<MemoryRange> FindNewObject(uint64_t address) override {
    const std::optional<HeapObject> object = heap_watch::Find(address);
    if (!object.has_value() || !object->is_new) return std::nullopt;
    return MemoryRange{object->address, object->size};
  }
};

class HostBackend : public Backend {
 public:
  const std::vector<pb::Device>& devices() const override { return devices_; }

  absl::StatusOr<std::unique_ptr<Device>> Open(uint32_t index) override {
    if (index != 0) {
      return absl::NotFoundError(absl::StrCat("there is no host:", index));
    }
    return std::make_unique<HostDevice>();
  }

 private:
  std::vector<pb::Device> devices_ = {DescribeHost()};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> CreateBackend(const BackendOptions&) {
  return std::make_unique<HostBackend>();
}

}  // namespace omprr
