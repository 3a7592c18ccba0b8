#ifndef OMPRR_RUNTIME_HOST_OBJECT_TABLE_H_
#define OMPRR_RUNTIME_HOST_OBJECT_TABLE_H_

#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

namespace omprr {

struct HeapObject {
  enum class Kind : uint8_t { kFromHost, kFromKernel, kMapping };

  uint64_t address;
  uint64_t size;
  Kind kind;
  // It was allocated in the present round.
  bool is_new = false;
};

// The live objects of a process. In each round some are held, and those outlast
// it even if they are freed. Not thread-safe.
class ObjectTable {
 public:
  using Free = void (*)(void*);

  // It never calls malloc or new, unless `memory` does.
  explicit ObjectTable(std::pmr::memory_resource* memory)
      : objects_(memory), postponed_(memory) {}

  // It replaces any that it overlaps, which were freed unseen.
  void Add(uint64_t address, uint64_t size, HeapObject::Kind kind);
  // An object that no allocator made. It is held, and ends with the round.
  void Adopt(uint64_t address, uint64_t size);

  // Also accepts the address one past the end.
  std::optional<HeapObject> Find(uint64_t address) const;
  void Hold(uint64_t address);
  bool IsHeld(uint64_t address) const;

  // False if the object is held, and its memory must stay until the round ends.
  bool Remove(uint64_t address, Free free);
  // What a mapping has outside the range remains.
  void Unmap(uint64_t address, uint64_t size);

  // Returns the memory that can now be freed.
  std::pmr::vector<std::pair<uint64_t, Free>> EndRound();

 private:
  struct Entry {
    uint64_t size;
    HeapObject::Kind kind;
    // The rounds in which it was made, and last held.
    uint64_t made;
    uint64_t held = 0;
    bool is_adopted = false;
  };

  std::pmr::map<uint64_t, Entry> objects_;
  // Adopted objects have no function.
  std::pmr::vector<std::pair<uint64_t, Free>> postponed_;
  uint64_t round_ = 1;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_HOST_OBJECT_TABLE_H_
