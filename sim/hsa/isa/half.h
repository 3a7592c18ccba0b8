#ifndef OMPRR_SIM_HSA_ISA_HALF_H_
#define OMPRR_SIM_HSA_ISA_HALF_H_

#include <cstdint>

namespace omprr::sim::hsa {

// IEEE binary16. Sums, products and fused multiply-adds of halves are exact in
// a long double, so an operation computes there and rounds once.
struct Half {
  // Rounds in the thread's current mode. NaNs keep their sign and payload.
  static Half Round(long double exact);
  static Half RoundTowardZero(float value);

  float ToFloat() const;
  long double ToExact() const { return ToFloat(); }

  uint16_t bits = 0;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_HALF_H_
