#ifndef OMPRR_SIM_CORE_DEVICE_MEMORY_H_
#define OMPRR_SIM_CORE_DEVICE_MEMORY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace omprr::sim {

enum class Access : uint8_t { kRead, kWrite };

// Which devices may touch a region: bit N stands for device N.
struct Rights {
  uint32_t readers = 0;
  uint32_t writers = 0;

  static Rights Everyone() { return {~0u, ~0u}; }
  static Rights Only(int device) { return {1u << device, 1u << device}; }

  bool Allow(int device, Access access) const {
    return ((access == Access::kRead ? readers : writers) >> device & 1) != 0;
  }
  void Set(int device, bool read, bool write) {
    const uint32_t bit = 1u << device;
    readers = read ? readers | bit : readers & ~bit;
    writers = write ? writers | bit : writers & ~bit;
  }
};

enum class RegionKind : uint8_t {
  kAllocation,  // Asked for by the host.
  kModule,      // Part of a loaded code image.
  kHeap,        // Asked for by a kernel, or private to the driver.
  kMapping,     // Mapped into a reservation.
  kHost,        // Host memory that devices can reach.
};

// A run of device addresses with bytes behind it.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  RegionKind kind = RegionKind::kAllocation;
  Rights rights;
};

// A variable of a loaded image, as the launch log and fault messages name it.
struct Symbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  bool written_by_host = false;
};

// Bytes that count against a device's memory limit for as long as they live.
struct PhysicalMemory {
  std::shared_ptr<std::byte> bytes;
  uint64_t size = 0;
  int device = 0;
};

// The one address space that all of a driver's devices share.
//
// Every device address is backed by an inaccessible host mapping, so the host
// faults if it dereferences one and can never be given the same address. Fresh
// memory is poisoned. Allocations are separated by gaps and freed addresses are
// not reused soon, so overruns and stale pointers fault.
//
// Errors: kResourceExhausted when out of memory or addresses, kOutOfRange for
// a stray access, kPermissionDenied for missing rights, and kInvalidArgument
// for any other misuse. Not thread-safe.
class DeviceMemory {
 public:
  // Each vendor has its own arena, so both drivers fit in one process.
  static constexpr uint64_t kCudaArena = 0x2000'0000'0000;
  static constexpr uint64_t kHsaArena = 0x2400'0000'0000;
  static constexpr uint64_t kArenaSize = 0x0400'0000'0000;

  struct Options {
    uint64_t arena = kCudaArena;
    // Where memory of the kind kHeap lies while it fits, if not in the arena.
    uint64_t heap_begin = 0;
    uint64_t heap_end = 0;
    // Small allocations share a granule. Mappings are multiples of one.
    uint64_t granule = 2 << 20;
    uint64_t limit_per_device = ~uint64_t{0};
    bool refuse_addresses = false;
    // Allocations have no gaps between them, and the host can read them.
    bool is_unhelpful = false;
    // A MemoryPort also leads to the process's ordinary memory.
    bool reaches_host = false;
  };

  // Addresses start at a point in the arena that depends on the program's name
  // alone. They are the same in every run of a program, and another program can
  // normally reserve them even after allocating memory of its own.
  explicit DeviceMemory(const Options& options);

  uint64_t granule() const { return options_.granule; }
  bool reaches_host() const { return options_.reaches_host; }
  uint64_t BytesInUse(int device) const;

  // Memory of `device`, and at first accessible only to it.
  absl::StatusOr<uint64_t> Allocate(int device, uint64_t size,
                                    RegionKind kind = RegionKind::kAllocation,
                                    uint64_t alignment = 256);

  // Page-aligned memory that has the same address on the host.
  absl::StatusOr<uint64_t> AllocateHost(uint64_t size, Rights rights);

  // Lets devices reach the caller's memory at its host address. The range must
  // not overlap one that is already exposed.
  absl::Status ExposeHost(void* host, uint64_t size, Rights rights);

  // Lets devices reach the caller's memory at a new address, which keeps the
  // offset within a page. Ranges may overlap.
  absl::StatusOr<uint64_t> AliasHost(void* host, uint64_t size, Rights rights);

  // Undoes any of the four calls above, given the region's first address.
  absl::Status Free(uint64_t address);

  // Reserves whole pages. `wanted` is a hint, or 0: the result differs from it
  // if the range is in use, misaligned or refused by the options. `alignment`
  // is a power of two, or 0 for a granule.
  absl::StatusOr<uint64_t> Reserve(uint64_t size, uint64_t alignment,
                                   uint64_t wanted);

  // Takes a whole reservation with nothing mapped in it.
  absl::Status Unreserve(uint64_t address, uint64_t size);

  // Whole granules, for Map. They live until the result and all its copies and
  // mappings are gone.
  absl::StatusOr<PhysicalMemory> CreatePhysical(int device, uint64_t size);

  // Maps whole granules inside one reservation. Nobody has rights to them yet.
  absl::Status Map(uint64_t address, uint64_t size,
                   const PhysicalMemory& physical, uint64_t offset = 0);

  // Takes a range made of whole mappings.
  absl::Status Unmap(uint64_t address, uint64_t size);

  // Sets one device's rights to a range made of whole regions of any kind.
  absl::Status SetAccess(uint64_t address, uint64_t size, int device, bool read,
                         bool write);

  // Names part of a region, until the region is freed.
  void AddSymbol(std::string_view name, uint64_t address, uint64_t size);

  // What holds `address`, or null. Valid until that region is freed.
  const Region* FindRegion(uint64_t address) const;
  const Symbol* FindSymbol(uint64_t address) const;

  // The first address and the size of the reservation around a mapping.
  std::pair<uint64_t, uint64_t> ReservationOf(const Region& mapping) const;

  // The symbols that start in a range, in address order.
  std::vector<const Symbol*> SymbolsIn(uint64_t address, uint64_t size) const;

  // Whether any device address, reserved or in use, is `address`.
  bool IsDeviceAddress(uint64_t address) const;

  // Whether `device` may make the access. It may cross adjacent mappings.
  absl::Status Check(int device, uint64_t address, uint64_t size,
                     Access access) const;

  // Copies on the host's behalf, checked as accesses by `device`. Writes mark
  // the symbols they touch as written by the host.
  absl::Status Read(int device, uint64_t address,
                    std::span<std::byte> out) const;
  absl::Status Write(int device, uint64_t address,
                     std::span<const std::byte> data);

 private:
  struct OwnedRegion : Region {
    std::shared_ptr<void> storage;
    std::shared_ptr<void> address_hold;
  };
  struct AddressRange {
    uint64_t address = 0;
    uint64_t size = 0;
    std::shared_ptr<void> hold;
  };

  absl::StatusOr<PhysicalMemory> Charge(int device, uint64_t size);
  absl::StatusOr<AddressRange> TakeGranules(uint64_t size, uint64_t alignment);
  absl::StatusOr<AddressRange> TakeAddresses(uint64_t size, uint64_t alignment);
  std::optional<uint64_t> TakeHeapAddresses(uint64_t size, uint64_t alignment);
  absl::StatusOr<std::vector<Region*>> WholeRegions(uint64_t address,
                                                    uint64_t size);
  bool Overlaps(uint64_t address, uint64_t size) const;
  std::string DescribeStray(uint64_t address) const;

  Options options_;
  uint64_t next_granule_;
  uint64_t next_in_heap_ = options_.heap_begin;
  // The granule that small allocations are being cut from.
  std::weak_ptr<void> open_hold_;
  uint64_t open_next_ = 0;
  uint64_t open_end_ = 0;
  bool is_open_backed_ = false;
  // Shared with the deleters of physical memory, which may outlive this object.
  std::shared_ptr<std::map<int, uint64_t>> bytes_in_use_;
  std::map<uint64_t, OwnedRegion> regions_;
  std::map<uint64_t, AddressRange> reservations_;
  std::map<uint64_t, Symbol> symbols_;
};

// One device's fast path to memory while a kernel runs. It remembers regions,
// so call Forget after freeing one or changing its rights.
class MemoryPort {
 public:
  MemoryPort(const DeviceMemory& memory, int device)
      : memory_(memory), device_(device) {}

  // The bytes behind an access that lies within one region, or null if it must
  // fault. `alignment` is a power of two.
  std::byte* Translate(uint64_t address, uint64_t size, uint64_t alignment,
                       Access access) {
    if ((address & (alignment - 1)) != 0) return nullptr;
    const Region* region = RegionAt(address, access);
    if (region == nullptr) return nullptr;
    const uint64_t offset = address - region->address;
    return size <= region->size - offset ? region->bytes + offset : nullptr;
  }

  // The region that holds `address` and allows the access, or null. Valid until
  // the next call.
  const Region* RegionAt(uint64_t address, Access access) {
    for (const Region& region : recent_[static_cast<int>(access)]) {
      if (address - region.address < region.size) return &region;
    }
    return Remember(address, access);
  }

  // Why Translate returned null. A misaligned access is kInvalidArgument.
  absl::Status Explain(uint64_t address, uint64_t size, uint64_t alignment,
                       Access access) const;

  void Forget() { recent_ = {}; }

 private:
  const Region* Remember(uint64_t address, Access access);

  const DeviceMemory& memory_;
  int device_;
  std::array<std::array<Region, 8>, 2> recent_;  // By access, newest first.
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_DEVICE_MEMORY_H_
