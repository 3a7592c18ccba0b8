#include "replayer/plan/type_table.h"

namespace omprr {

uint32_t TypeWriter::Add(const Type& type) {
  const auto [known, is_new] = indexes_.try_emplace(&type, plan_.types_size());
  if (!is_new) return known->second;
  pb::PlannedType& planned = *plan_.add_types();
  planned.set_kind(static_cast<int>(type.kind));
  planned.set_name(type.name);
  planned.set_size(type.size);
  planned.set_hides_members(type.hides_members);
  planned.set_is_base(type.is_base);
  if (type.kind == Type::Kind::kArray) planned.set_element(Add(*type.element));
  for (const Type::Member& member : type.members) {
    pb::PlannedType::Member& added = *planned.add_members();
    added.set_name(member.name);
    added.set_offset(member.offset);
    added.set_type(Add(*member.type));
    added.set_bit_offset(member.bit_offset);
    added.set_bit_size(member.bit_size);
  }
  return known->second;
}

TypeTable::TypeTable(const pb::Plan& plan) : types_(plan.types_size()) {
  for (int i = 0; i < plan.types_size(); ++i) {
    const pb::PlannedType& planned = plan.types(i);
    Type& type = types_[i] = {.kind = static_cast<Type::Kind>(planned.kind()),
                              .name = planned.name(),
                              .size = planned.size(),
                              .hides_members = planned.hides_members(),
                              .is_base = planned.is_base()};
    if (planned.has_element()) type.element = &types_[planned.element()];
    if (type.is_address()) type.element = &void_;
    for (const pb::PlannedType::Member& member : planned.members()) {
      type.members.push_back({member.name(), member.offset(),
                              &types_[member.type()], member.bit_offset(),
                              member.bit_size()});
    }
  }
}

}  // namespace omprr
