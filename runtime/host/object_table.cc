#include "runtime/host/object_table.h"

#include <iterator>

namespace omprr {

void ObjectTable::Add(uint64_t address, uint64_t size, HeapObject::Kind kind) {
  if (size == 0) return;
  Unmap(address, size);
  objects_.emplace(address, Entry{size, kind, round_});
}

void ObjectTable::Adopt(uint64_t address, uint64_t size) {
  Unmap(address, size);
  objects_.emplace(address,
                   Entry{size, HeapObject::Kind::kFromKernel, 0, round_, true});
  postponed_.emplace_back(address, nullptr);
}

std::optional<HeapObject> ObjectTable::Find(uint64_t address) const {
  const auto after = objects_.upper_bound(address);
  if (after == objects_.begin()) return std::nullopt;
  const auto& [begin, entry] = *std::prev(after);
  if (address - begin > entry.size) return std::nullopt;
  return HeapObject{begin, entry.size, entry.kind, entry.made == round_};
}

void ObjectTable::Hold(uint64_t address) {
  if (const auto found = objects_.find(address); found != objects_.end())
    found->second.held = round_;
}

bool ObjectTable::IsHeld(uint64_t address) const {
  const auto found = objects_.find(address);
  return found != objects_.end() && found->second.held == round_;
}

bool ObjectTable::Remove(uint64_t address, Free free) {
  const auto found = objects_.find(address);
  if (found == objects_.end()) return true;
  const Entry entry = found->second;
  objects_.erase(found);
  if (entry.held != round_) return true;
  if (!entry.is_adopted) postponed_.emplace_back(address, free);
  return false;
}

void ObjectTable::Unmap(uint64_t address, uint64_t size) {
  const uint64_t end = address + size;
  auto at = objects_.lower_bound(address);
  if (at != objects_.begin() &&
      std::prev(at)->first + std::prev(at)->second.size > address)
    --at;
  while (at != objects_.end() && at->first < end) {
    const auto [begin, entry] = *at;
    at = objects_.erase(at);
    if (entry.kind != HeapObject::Kind::kMapping) continue;
    if (begin < address)
      objects_.emplace(begin, Entry{address - begin, entry.kind, entry.made});
    if (begin + entry.size > end)
      objects_.emplace(end,
                       Entry{begin + entry.size - end, entry.kind, entry.made});
  }
}

std::pmr::vector<std::pair<uint64_t, ObjectTable::Free>>
ObjectTable::EndRound() {
  ++round_;
  std::erase_if(postponed_, [&](const auto& one) {
    if (one.second == nullptr) objects_.erase(one.first);
    return one.second == nullptr;
  });
  return std::move(postponed_);
}

}  // namespace omprr
