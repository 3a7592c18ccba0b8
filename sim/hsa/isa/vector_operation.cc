#include "sim/hsa/isa/vector_operation.h"

namespace omprr::sim::hsa {

const VectorTable& VectorTable::Get() {
  static const VectorTable* const table = [] {
    auto* built = new VectorTable;
    DefineIntegerOperations(*built);
    DefineFloatOperations(*built);
    DefineEstimates(*built);
    DefineComparisons(*built);
    return built;
  }();
  return *table;
}

void VectorTable::Add(std::string_view name, VectorOperation operation,
                      unsigned traits) {
  std::string full_name(name);
  if (const size_t mark = name.find('#'); mark != name.npos) {
    full_name.replace(mark, 1, infix_);
  }
  operation.traits = traits;
  operations_.emplace(std::move(full_name), operation);
}

const VectorTable::Entry* VectorTable::Find(std::string_view name) const {
  const auto found = operations_.find(name);
  return found == operations_.end() ? nullptr : &*found;
}

}  // namespace omprr::sim::hsa
