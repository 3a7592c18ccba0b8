#ifndef OMPRR_BASE_BYTES_H_
#define OMPRR_BASE_BYTES_H_

#include <cstdint>
#include <cstring>
#include <string_view>

namespace omprr {

inline constexpr uint64_t kPageSize = 4096;
inline constexpr uint64_t kWordSize = 8;

// Reads a value from memory of any alignment.
template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

// From the start of `bytes`, which are long enough.
template <typename T>
T Load(std::string_view bytes) {
  return Load<T>(&bytes.front());
}

template <typename T>
void Store(char* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof(T));
}

template <typename T>
std::string_view AsBytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

inline uint64_t AddressOf(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

inline void* PointerTo(uint64_t address) {
  return reinterpret_cast<void*>(address);
}

constexpr uint64_t RoundDown(uint64_t value, uint64_t unit) {
  return value - value % unit;
}

constexpr uint64_t RoundUp(uint64_t value, uint64_t unit) {
  return RoundDown(value + unit - 1, unit);
}

// Whether `size` bytes at `offset` lie within `total`, without overflowing.
constexpr bool Fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

// Calls `visit(position, value)` for each 8-byte word of `bytes` that is
// aligned in the memory they came from, which starts at `address`.
template <typename Visitor>
void ForEachWord(uint64_t address, std::string_view bytes, Visitor visit) {
  for (size_t at = -address % kWordSize; at + kWordSize <= bytes.size();
       at += kWordSize) {
    visit(at, Load<uint64_t>(bytes.data() + at));
  }
}

}  // namespace omprr

#endif  // OMPRR_BASE_BYTES_H_
