#ifndef OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_
#define OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_

// Carries types from the planner to a worker, which reads no debug information.

#include <cstdint>
#include <map>
#include <vector>

#include "formats/image/type.h"
#include "replayer/plan/plan.pb.h"
#include "replayer/verdict/difference.h"

namespace omprr {

class TypeWriter {
 public:
  explicit TypeWriter(pb::Plan& plan) : plan_(plan) {}

  // Returns its index in the plan.
  uint32_t Add(const Type& type);

 private:
  pb::Plan& plan_;
  std::map<const Type*, uint32_t> indexes_;
};

class TypeTable {
 public:
  explicit TypeTable(const pb::Plan& plan);
  TypeTable(const TypeTable&) = delete;

  // Null if the type is unknown.
  const Type* Of(const pb::Plan::Argument& argument) const {
    return argument.has_type() ? &types_[argument.type()] : nullptr;
  }
  Shape ShapeOf(const pb::Plan::Variable& variable) const {
    return {variable.has_type() ? &types_[variable.type()] : nullptr,
            variable.origin(), variable.is_exact()};
  }

 private:
  std::vector<Type> types_;
  const Type void_ = {.name = "void"};
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_
