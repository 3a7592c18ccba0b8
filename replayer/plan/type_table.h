#ifndef OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_
#define OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_

// The types that a plan carries to a worker, which reads no debug information.

#include <vector>

#include "formats/image/stored_types.h"
#include "replayer/plan/plan.pb.h"
#include "replayer/verdict/difference.h"

namespace omprr {

class TypeTable {
 public:
  explicit TypeTable(const pb::Plan& plan) : types_(ReadTypes(plan.types())) {}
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
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_TYPE_TABLE_H_
