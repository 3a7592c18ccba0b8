#include "sim/core/host_pages.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "absl/cleanup/cleanup.h"

namespace omprr::sim {
namespace {

constexpr uint64_t kPatternSize = 2 << 20;

std::shared_ptr<void> MapInaccessible(uint64_t address, uint64_t size,
                                      int flags) {
  void* start =
      mmap(reinterpret_cast<void*>(address), size, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [size](void* mapping) { munmap(mapping, size); }};
}

// Tiles the buffer with copy-on-write views of one poisoned file.
std::shared_ptr<std::byte> LazilyPoisoned(uint64_t size) {
  const std::shared_ptr<void> range = MapInaccessible(0, size, 0);
  if (range == nullptr) return nullptr;
  const int file = memfd_create("omprr-poison", MFD_CLOEXEC);
  if (file < 0) return nullptr;
  const absl::Cleanup closer = [file] { close(file); };
  const std::vector<uint8_t> pattern(kPatternSize, kPoisonByte);
  if (write(file, pattern.data(), kPatternSize) != kPatternSize) return nullptr;

  auto* bytes = static_cast<std::byte*>(range.get());
  for (uint64_t offset = 0; offset < size; offset += kPatternSize) {
    if (mmap(bytes + offset, std::min(kPatternSize, size - offset),
             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
             file, 0) == MAP_FAILED) {
      return nullptr;
    }
  }
  return {range, bytes};
}

// ThreadSanitizer's own memory covers the arenas. The host is never given these
// addresses, and they cannot be mapped.
bool IsKeptBySanitizer(uint64_t address) {
  return __has_feature(thread_sanitizer) && address >= 0x0200'0000'0000 &&
         address < 0x5500'0000'0000;
}

std::shared_ptr<void> HoldWithoutMapping(uint64_t address, uint64_t size) {
  static auto* const mutex = new std::mutex;
  static auto* const starts_by_end = new std::map<uint64_t, uint64_t>;
  const std::lock_guard lock(*mutex);
  const uint64_t end = address + size;
  const auto next = starts_by_end->upper_bound(address);
  if (end <= address || (next != starts_by_end->end() && next->second < end)) {
    return nullptr;
  }
  starts_by_end->emplace(end, address);
  return {reinterpret_cast<void*>(address), [end](void*) {
            const std::lock_guard again(*mutex);
            starts_by_end->erase(end);
          }};
}

}  // namespace

std::shared_ptr<void> HoldAddresses(uint64_t address, uint64_t size) {
  if (IsKeptBySanitizer(address)) return HoldWithoutMapping(address, size);
  std::shared_ptr<void> hold =
      MapInaccessible(address, size, MAP_FIXED_NOREPLACE);
  // Kernels before Linux 4.17 take the flag as a hint.
  return reinterpret_cast<uint64_t>(hold.get()) == address ? hold : nullptr;
}

bool BackAddresses(uint64_t address, uint64_t size) {
  return !IsKeptBySanitizer(address) &&
         mmap(reinterpret_cast<void*>(address), size, PROT_READ | PROT_WRITE,
              MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
              0) != MAP_FAILED;
}

// Linux compares a futex's word, or adds 0 to it, and reports a fault where the
// access itself would crash the process.
bool CanTouchHostPage(uint64_t page, bool writes) {
  uint32_t unused = 0;
  return (writes ? syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                           page, FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0))
                 : syscall(SYS_futex, page, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
                           &unused, 0)) >= 0 ||
         errno == EAGAIN;
}

std::shared_ptr<std::byte> PoisonedBytes(uint64_t size, uint64_t alignment) {
  if (size > 2 * kPatternSize) return LazilyPoisoned(size);
  void* bytes = std::aligned_alloc(alignment, AlignUp(size, alignment));
  if (bytes == nullptr) return nullptr;
  std::memset(bytes, kPoisonByte, size);
  return {static_cast<std::byte*>(bytes), std::free};
}

}  // namespace omprr::sim
