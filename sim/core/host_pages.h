#ifndef OMPRR_SIM_CORE_HOST_PAGES_H_
#define OMPRR_SIM_CORE_HOST_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <memory>

// The host resources behind device memory. Each is released with the last copy
// of its pointer.
namespace omprr::sim {

inline constexpr uint64_t kPageSize = 4096;

// What memory holds until something writes it: a huge number in every type,
// and an invalid pointer.
inline constexpr uint8_t kPoisonByte = 0xcd;

constexpr uint64_t AlignUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// Makes a range of host addresses inaccessible and keeps the host from using
// it. Null if any part is in use.
std::shared_ptr<void> HoldAddresses(uint64_t address, uint64_t size);

// Puts memory behind held addresses, as a device file does. False if it cannot.
bool BackAddresses(uint64_t address, uint64_t size);

// Whether the process could make the access to its own page.
bool CanTouchHostPage(uint64_t page, bool writes);

// Poisoned bytes, aligned to `alignment`, which is at most a page. A large
// buffer costs no memory until it is written. Null if the host has no room.
std::shared_ptr<std::byte> PoisonedBytes(uint64_t size, uint64_t alignment);

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_HOST_PAGES_H_
