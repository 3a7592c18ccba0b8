#include "formats/image/stored_types.h"

#include <algorithm>

namespace omprr {

uint32_t TypeWriter::Add(const Type& type) {
  const auto [known, is_new] = indexes_.try_emplace(&type, stored_.size());
  if (!is_new) return known->second;
  pb::StoredType& stored = *stored_.Add();
  stored.set_kind(static_cast<pb::StoredType::Kind>(type.kind));
  stored.set_name(type.name);
  stored.set_size(type.size);
  stored.set_hides_members(type.hides_members);
  stored.set_is_base(type.is_base);
  stored.set_is_fortran(type.is_fortran);
  if (type.kind == Type::Kind::kArray) stored.set_element(Add(*type.element));
  for (const Type::Member& member : type.members) {
    pb::StoredType::Member& added = *stored.add_members();
    added.set_name(member.name);
    added.set_offset(member.offset);
    added.set_type(Add(*member.type));
    added.set_bit_offset(member.bit_offset);
    added.set_bit_size(member.bit_size);
  }
  for (const Type::Dimension& dimension : type.dimensions) {
    pb::StoredType::Dimension& added = *stored.add_dimensions();
    added.set_lower(dimension.lower);
    added.set_extent(dimension.extent);
  }
  return known->second;
}

std::vector<Type> ReadTypes(const StoredTypes& stored) {
  std::vector<Type> types(stored.size() + 1, {.name = "void"});
  const auto at = [&](size_t index) {
    return &types[std::min(index, types.size() - 1)];
  };
  for (int i = 0; i < stored.size(); ++i) {
    const pb::StoredType& from = stored[i];
    Type& type = types[i] = {.kind = static_cast<Type::Kind>(from.kind()),
                             .name = from.name(),
                             .size = from.size(),
                             .hides_members = from.hides_members(),
                             .is_base = from.is_base(),
                             .is_fortran = from.is_fortran()};
    if (type.is_address() || type.kind == Type::Kind::kArray)
      type.element = at(from.has_element() ? from.element() : SIZE_MAX);
    for (const pb::StoredType::Member& member : from.members()) {
      type.members.push_back({member.name(), member.offset(), at(member.type()),
                              member.bit_offset(), member.bit_size()});
    }
    for (const pb::StoredType::Dimension& dimension : from.dimensions())
      type.dimensions.push_back({dimension.lower(), dimension.extent()});
  }
  return types;
}

}  // namespace omprr
