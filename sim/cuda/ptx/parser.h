#ifndef OMPRR_SIM_CUDA_PTX_PARSER_H_
#define OMPRR_SIM_CUDA_PTX_PARSER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "sim/cuda/ptx/syntax.h"

namespace omprr::sim::ptx {

// Parses one translation unit, which refers to `text` for as long as it lives.
// Opcodes are not checked here.
absl::StatusOr<Unit> Parse(std::string_view text);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_PARSER_H_
