#ifndef OMPRR_CI_PROBES_PTX_OPERANDS_H_
#define OMPRR_CI_PROBES_PTX_OPERANDS_H_

#include <cstdint>
#include <string_view>

namespace omprr::ptx_probe {

// Every form runs on this many sets of operands.
inline constexpr int kCases = 4096;

// The bits of a case's first, second or third operand. The type is PTX's, as in
// "f32" or "s16", or "count" for a shift or the place of a field. Every pair of
// a type's corner cases comes first, then triples, and then random values.
uint64_t OperandOf(std::string_view type, int position, int index);

}  // namespace omprr::ptx_probe

#endif  // OMPRR_CI_PROBES_PTX_OPERANDS_H_
