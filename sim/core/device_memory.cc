#include "sim/core/device_memory.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace omprr::sim {
namespace {

constexpr uint64_t kGap = 256;
constexpr uint64_t kStartingPointSpacing = uint64_t{1} << 30;
constexpr uint64_t kLargestRequest = DeviceMemory::kArenaSize / 4;

uint64_t StartingOffset() {
  const std::string_view name = program_invocation_short_name;
  return XXH64(name.data(), name.size(), 0) %
         (DeviceMemory::kArenaSize / kStartingPointSpacing) *
         kStartingPointSpacing;
}

// The entry of an address-keyed map that holds `address`, or null.
template <typename Map>
auto* Holding(Map& map, uint64_t address) {
  auto next = map.upper_bound(address);
  auto* entry = next == map.begin() ? nullptr : &std::prev(next)->second;
  return entry && address - entry->address < entry->size ? entry : nullptr;
}

absl::Status BadRange(std::string_view problem, uint64_t address,
                      uint64_t size) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "the range of %d bytes at %#x %s", size, address, problem));
}

std::string DescribeAccess(uint64_t address, uint64_t size, Access access) {
  return absl::StrFormat("%s of %d bytes at 0x%x",
                         access == Access::kRead ? "read" : "write", size,
                         address);
}

}  // namespace

DeviceMemory::DeviceMemory(const Options& options)
    : options_(options),
      next_granule_(options.arena + StartingOffset()),
      bytes_in_use_(std::make_shared<std::map<int, uint64_t>>()) {}

uint64_t DeviceMemory::BytesInUse(int device) const {
  return (*bytes_in_use_)[device];
}

absl::StatusOr<PhysicalMemory> DeviceMemory::Charge(int device, uint64_t size) {
  if (size == 0) return absl::InvalidArgumentError("the size is zero");
  const uint64_t left = options_.limit_per_device - BytesInUse(device);
  const std::shared_ptr<std::byte> bytes =
      size <= std::min(left, kLargestRequest) ? PoisonedBytes(size, 16)
                                              : nullptr;
  if (bytes == nullptr) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "cannot allocate %d bytes: device %d has %d left", size, device, left));
  }
  (*bytes_in_use_)[device] += size;
  auto refund = [bytes, ledger = bytes_in_use_, device, size](std::byte*) {
    (*ledger)[device] -= size;
  };
  return PhysicalMemory{{bytes.get(), refund}, size, device};
}

absl::StatusOr<DeviceMemory::AddressRange> DeviceMemory::TakeGranules(
    uint64_t size, uint64_t alignment) {
  alignment = std::max(alignment, options_.granule);
  size = AlignUp(size, options_.granule);
  // Longer and longer strides get past whatever is in the way.
  uint64_t stride = alignment;
  for (int attempt = 0; attempt < 256 && alignment <= kLargestRequest;
       ++attempt) {
    uint64_t address = AlignUp(next_granule_, alignment);
    if (address + size > options_.arena + kArenaSize) {
      address = AlignUp(options_.arena, alignment);
    }
    if (std::shared_ptr<void> hold = HoldAddresses(address, size)) {
      next_granule_ = address + size;
      return AddressRange{address, size, std::move(hold)};
    }
    next_granule_ = address + stride;
    stride = std::min(stride * 2, kArenaSize / 128);
  }
  return absl::ResourceExhaustedError(
      absl::StrFormat("no free range of %d device addresses", size));
}

absl::StatusOr<DeviceMemory::AddressRange> DeviceMemory::TakeAddresses(
    uint64_t size, uint64_t alignment) {
  std::shared_ptr<void> hold = open_hold_.lock();
  uint64_t address = AlignUp(open_next_, alignment);
  const uint64_t gap = options_.is_unhelpful ? 0 : kGap;
  if (hold == nullptr || address + size + gap > open_end_) {
    ASSIGN_OR_RETURN(AddressRange fresh, TakeGranules(size + gap, alignment));
    is_open_backed_ =
        options_.is_unhelpful && BackAddresses(fresh.address, fresh.size);
    address = fresh.address;
    open_end_ = fresh.address + fresh.size;
    open_hold_ = hold = std::move(fresh.hold);
  }
  open_next_ = address + size + gap;
  return AddressRange{address, size, std::move(hold)};
}

// No host mapping holds these, because sanitizers keep that range for theirs.
std::optional<uint64_t> DeviceMemory::TakeHeapAddresses(uint64_t size,
                                                        uint64_t alignment) {
  for (const uint64_t from : {next_in_heap_, options_.heap_begin}) {
    const uint64_t address = AlignUp(from, alignment);
    if (address + size + kGap > options_.heap_end ||
        Overlaps(address, size + kGap))
      continue;
    next_in_heap_ = address + size + kGap;
    return address;
  }
  return std::nullopt;
}

absl::StatusOr<uint64_t> DeviceMemory::Allocate(int device, uint64_t size,
                                                RegionKind kind,
                                                uint64_t alignment) {
  ASSIGN_OR_RETURN(const PhysicalMemory physical, Charge(device, size));
  const std::optional<uint64_t> in_heap =
      kind == RegionKind::kHeap ? TakeHeapAddresses(size, alignment)
                                : std::nullopt;
  AddressRange range = {in_heap.value_or(0), size};
  if (!in_heap.has_value()) {
    ASSIGN_OR_RETURN(range, TakeAddresses(size, alignment));
  }
  std::byte* bytes = physical.bytes.get();
  if (!in_heap.has_value() && is_open_backed_) {
    // Poisoning all of a large allocation would take that much memory.
    constexpr uint64_t kMostPoisoned = 4 << 20;
    bytes = reinterpret_cast<std::byte*>(range.address);
    std::memset(bytes, kPoisonByte, std::min(size, kMostPoisoned));
  }
  regions_[range.address] = {
      {range.address, size, bytes, kind, Rights::Only(device)},
      physical.bytes,
      range.hold};
  return range.address;
}

absl::StatusOr<uint64_t> DeviceMemory::AllocateHost(uint64_t size,
                                                    Rights rights) {
  if (size == 0) return absl::InvalidArgumentError("the size is zero");
  const std::shared_ptr<std::byte> bytes =
      size <= kLargestRequest ? PoisonedBytes(size + kGap, kPageSize) : nullptr;
  if (bytes == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("cannot allocate %d bytes of host memory", size));
  }
  const auto address = reinterpret_cast<uint64_t>(bytes.get());
  regions_[address] = {
      {address, size, bytes.get(), RegionKind::kHost, rights}, bytes, nullptr};
  return address;
}

absl::Status DeviceMemory::ExposeHost(void* host, uint64_t size,
                                      Rights rights) {
  const auto address = reinterpret_cast<uint64_t>(host);
  if (host == nullptr || size == 0) return BadRange("is empty", address, size);
  if (Overlaps(address, size)) return BadRange("is in use", address, size);
  regions_[address] = {
      {address, size, static_cast<std::byte*>(host), RegionKind::kHost, rights},
      nullptr,
      nullptr};
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> DeviceMemory::AliasHost(void* host, uint64_t size,
                                                 Rights rights) {
  const auto host_address = reinterpret_cast<uint64_t>(host);
  if (host == nullptr || size == 0 || size > kLargestRequest) {
    return BadRange("is not host memory", host_address, size);
  }
  const uint64_t offset = host_address % kPageSize;
  ASSIGN_OR_RETURN(const AddressRange range,
                   TakeAddresses(offset + size, kPageSize));
  const uint64_t address = range.address + offset;
  regions_[address] = {
      {address, size, static_cast<std::byte*>(host), RegionKind::kHost, rights},
      nullptr,
      range.hold};
  return address;
}

absl::Status DeviceMemory::Free(uint64_t address) {
  const auto found = regions_.find(address);
  if (found == regions_.end() || found->second.kind == RegionKind::kMapping) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%#x is not the start of an allocation", address));
  }
  symbols_.erase(symbols_.lower_bound(address),
                 symbols_.lower_bound(address + found->second.size));
  regions_.erase(found);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> DeviceMemory::Reserve(uint64_t size,
                                               uint64_t alignment,
                                               uint64_t wanted) {
  if (size == 0 || size % kPageSize != 0 || wanted % kPageSize != 0) {
    return BadRange("is not made of whole pages", wanted, size);
  }
  if (alignment == 0) alignment = options_.granule;
  if (!std::has_single_bit(alignment)) {
    return absl::InvalidArgumentError("the alignment is not a power of two");
  }
  if (size > kLargestRequest) {
    return absl::ResourceExhaustedError("the reservation is too large");
  }
  AddressRange range{wanted, size, nullptr};
  if (wanted != 0 && wanted % alignment == 0 && !options_.refuse_addresses) {
    range.hold = HoldAddresses(wanted, size);
  }
  while (range.hold == nullptr ||
         (options_.refuse_addresses && range.address == wanted)) {
    ASSIGN_OR_RETURN(range, TakeGranules(size, alignment));
  }
  reservations_[range.address] = {range.address, size, range.hold};
  return range.address;
}

absl::Status DeviceMemory::Unreserve(uint64_t address, uint64_t size) {
  const auto found = reservations_.find(address);
  if (found == reservations_.end() || found->second.size != size) {
    return BadRange("is not a whole reservation", address, size);
  }
  if (Overlaps(address, size)) return BadRange("is mapped", address, size);
  reservations_.erase(found);
  return absl::OkStatus();
}

absl::StatusOr<PhysicalMemory> DeviceMemory::CreatePhysical(int device,
                                                            uint64_t size) {
  if (size % options_.granule != 0) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%d is not a multiple of the granule, %d", size, options_.granule));
  }
  return Charge(device, size);
}

absl::Status DeviceMemory::Map(uint64_t address, uint64_t size,
                               const PhysicalMemory& physical,
                               uint64_t offset) {
  if (size == 0 || (address | size | offset) % options_.granule != 0) {
    return BadRange("is not made of whole granules", address, size);
  }
  if (offset > physical.size || size > physical.size - offset) {
    return BadRange("is larger than its physical memory", address, size);
  }
  const AddressRange* reservation = Holding(reservations_, address);
  if (reservation == nullptr ||
      size > reservation->address + reservation->size - address) {
    return BadRange("is not within a reservation", address, size);
  }
  if (Overlaps(address, size)) return BadRange("is mapped", address, size);
  regions_[address] = {
      {address, size, physical.bytes.get() + offset, RegionKind::kMapping, {}},
      physical.bytes,
      nullptr};
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Region*>> DeviceMemory::WholeRegions(
    uint64_t address, uint64_t size) {
  std::vector<Region*> regions;
  uint64_t covered = 0;
  do {
    const auto found = regions_.find(address + covered);
    if (found == regions_.end() || found->second.size > size - covered) {
      return BadRange("is not made of whole mappings", address, size);
    }
    regions.push_back(&found->second);
    covered += found->second.size;
  } while (covered < size);
  return regions;
}

absl::Status DeviceMemory::Unmap(uint64_t address, uint64_t size) {
  ASSIGN_OR_RETURN(const auto regions, WholeRegions(address, size));
  for (const Region* region : regions) {
    if (region->kind != RegionKind::kMapping) {
      return BadRange("is not a mapping", address, size);
    }
  }
  regions_.erase(regions_.find(address), regions_.lower_bound(address + size));
  return absl::OkStatus();
}

absl::Status DeviceMemory::SetAccess(uint64_t address, uint64_t size,
                                     int device, bool read, bool write) {
  ASSIGN_OR_RETURN(const auto regions, WholeRegions(address, size));
  for (Region* region : regions) region->rights.Set(device, read, write);
  return absl::OkStatus();
}

void DeviceMemory::AddSymbol(std::string_view name, uint64_t address,
                             uint64_t size) {
  symbols_[address] = {std::string(name), address, size};
}

const Region* DeviceMemory::FindRegion(uint64_t address) const {
  return Holding(regions_, address);
}

const Symbol* DeviceMemory::FindSymbol(uint64_t address) const {
  return Holding(symbols_, address);
}

std::vector<const Symbol*> DeviceMemory::SymbolsIn(uint64_t address,
                                                   uint64_t size) const {
  std::vector<const Symbol*> symbols;
  for (auto it = symbols_.lower_bound(address);
       it != symbols_.end() && it->first - address < size; ++it) {
    symbols.push_back(&it->second);
  }
  return symbols;
}

std::pair<uint64_t, uint64_t> DeviceMemory::ReservationOf(
    const Region& mapping) const {
  const AddressRange& range =
      std::prev(reservations_.upper_bound(mapping.address))->second;
  return {range.address, range.size};
}

bool DeviceMemory::IsDeviceAddress(uint64_t address) const {
  if (const Region* region = FindRegion(address)) {
    return region->kind != RegionKind::kHost ||
           reinterpret_cast<uint64_t>(region->bytes) != region->address;
  }
  return Holding(reservations_, address) != nullptr;
}

bool DeviceMemory::Overlaps(uint64_t address, uint64_t size) const {
  const auto next = regions_.lower_bound(address);
  return FindRegion(address) != nullptr ||
         (next != regions_.end() && next->first - address < size);
}

std::string DeviceMemory::DescribeStray(uint64_t address) const {
  if (Holding(reservations_, address)) return "reserved but not mapped";
  if (auto next = regions_.upper_bound(address); next != regions_.begin()) {
    const Region& before = std::prev(next)->second;
    const uint64_t distance = address - before.address - before.size;
    if (distance < kGap) {
      const Symbol* symbol = FindSymbol(before.address + before.size - 1);
      return absl::StrFormat("%d bytes past the end of %s (%d bytes at %#x)",
                             distance, symbol ? symbol->name : "an allocation",
                             before.size, before.address);
    }
  }
  return "not device memory";
}

absl::Status DeviceMemory::Check(int device, uint64_t address, uint64_t size,
                                 Access access) const {
  for (uint64_t done = 0; done < size;) {
    const Region* region = FindRegion(address + done);
    if (region == nullptr) {
      return absl::OutOfRangeError(absl::StrFormat(
          "%s is out of bounds: %s", DescribeAccess(address, size, access),
          DescribeStray(address + done)));
    }
    if (!region->rights.Allow(device, access)) {
      return absl::PermissionDeniedError(
          absl::StrFormat("%s is not permitted for device %d",
                          DescribeAccess(address, size, access), device));
    }
    done = region->address + region->size - address;
  }
  return absl::OkStatus();
}

absl::Status DeviceMemory::Read(int device, uint64_t address,
                                std::span<std::byte> out) const {
  RETURN_IF_ERROR(Check(device, address, out.size(), Access::kRead));
  while (!out.empty()) {
    const Region& region = *FindRegion(address);
    const uint64_t offset = address - region.address;
    const uint64_t count = std::min(out.size(), region.size - offset);
    std::memmove(out.data(), region.bytes + offset, count);
    out = out.subspan(count);
    address += count;
  }
  return absl::OkStatus();
}

absl::Status DeviceMemory::Write(int device, uint64_t address,
                                 std::span<const std::byte> data) {
  if (data.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Check(device, address, data.size(), Access::kWrite));
  const Symbol* first = FindSymbol(address);
  for (auto it = symbols_.lower_bound(first ? first->address : address);
       it != symbols_.end() && it->first < address + data.size(); ++it) {
    it->second.written_by_host = true;
  }
  while (!data.empty()) {
    const Region& region = *FindRegion(address);
    const uint64_t offset = address - region.address;
    const uint64_t count = std::min(data.size(), region.size - offset);
    std::memmove(region.bytes + offset, data.data(), count);
    data = data.subspan(count);
    address += count;
  }
  return absl::OkStatus();
}

const Region* MemoryPort::Remember(uint64_t address, Access access) {
  const Region* region = memory_.FindRegion(address);
  const uint64_t page = address / kPageSize * kPageSize;
  const Region host = {page, kPageSize, reinterpret_cast<std::byte*>(page),
                       RegionKind::kHost, Rights::Everyone()};
  if (region == nullptr && memory_.reaches_host() &&
      CanTouchHostPage(page, access == Access::kWrite))
    region = &host;
  if (region == nullptr || !region->rights.Allow(device_, access))
    return nullptr;
  auto& recent = recent_[static_cast<int>(access)];
  std::shift_right(recent.begin(), recent.end(), 1);
  recent.front() = *region;
  return &recent.front();
}

absl::Status MemoryPort::Explain(uint64_t address, uint64_t size,
                                 uint64_t alignment, Access access) const {
  if (address % alignment != 0) {
    return absl::InvalidArgumentError(DescribeAccess(address, size, access) +
                                      " is misaligned");
  }
  RETURN_IF_ERROR(memory_.Check(device_, address, size, access));
  return absl::OutOfRangeError(DescribeAccess(address, size, access) +
                               " straddles two mappings");
}

}  // namespace omprr::sim
