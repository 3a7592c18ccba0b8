#ifndef OMPRR_SIM_CUDA_PTX_SYMBOLS_H_
#define OMPRR_SIM_CUDA_PTX_SYMBOLS_H_

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/syntax.h"

namespace omprr::sim::ptx {

// What a module-level name stands for: a variable or a function.
struct Definition {
  Linkage linkage = Linkage::kInternal;
  const VariableSyntax* variable = nullptr;
  const Function* function = nullptr;
};

using Definitions = std::unordered_map<std::string_view, Definition>;

// The address of each global, constant and shared variable, in its own space.
using Addresses = std::unordered_map<const VariableSyntax*, uint64_t>;

// The names that one translation unit can see once all are linked.
struct UnitSymbols {
  const Definition* Find(std::string_view name) const {
    for (const Definitions* table : {&internal, &external}) {
      if (auto it = table->find(name); it != table->end()) return &it->second;
    }
    return nullptr;
  }

  const Definitions& internal;
  const Definitions& external;
  const Addresses& addresses;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_SYMBOLS_H_
