#ifndef OMPRR_REPLAYER_EXPLAIN_PERTURBATION_H_
#define OMPRR_REPLAYER_EXPLAIN_PERTURBATION_H_

#include <cstdint>
#include <span>

#include "replayer/verdict/difference.h"

namespace omprr {

// How far the numbers move, in the order in which these are tried.
enum class Perturbation : uint8_t {
  // Up to 1/256 away from zero, so that signs and small whole parts stay. A
  // zero becomes a small positive number.
  kGentle,
  // By a factor from -2 to 2, for kernels that act only beyond some limit.
  kBold,
  // Up to a millionth, and zeros stay, for kernels that the others upset.
  kSlight,
};

// Moves the finite floats and doubles among `bytes`, which lie at `offset` in a
// region of that shape. The result depends only on the arguments.
void Perturb(const Shape& shape, uint64_t offset, Perturbation how,
             uint64_t seed, std::span<char> bytes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_PERTURBATION_H_
