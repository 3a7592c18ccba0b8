#ifndef OMPRR_SIM_HSA_ISA_FLOAT_STEPS_H_
#define OMPRR_SIM_HSA_ISA_FLOAT_STEPS_H_

#include <cstdint>

#include "sim/hsa/isa/vector_operation.h"

// The instructions that are one step of a longer sequence: division, and the
// argument reduction of sin and cos. T is float or double.
namespace omprr::sim::hsa {

// v_div_scale: scales `operand`, which is the numerator or the denominator, so
// that no later step is subnormal. The flag says that the quotient is scaled.
template <typename T>
Flagged<T> ScaleForDivision(T operand, T denominator, T numerator);

// v_div_fmas: a * b + c, with the quotient's scale undone before rounding.
template <typename T>
T FmaAndUnscale(T a, T b, T c, bool scaled);

// v_div_fixup: gives the quotient its sign and handles the special cases.
template <typename T>
T FixUpQuotient(T quotient, T denominator, T numerator);

// v_trig_preop_f64: 53 of the bits of 2/pi that matter for reducing `x`.
double SegmentOfTwoOverPi(double x, uint32_t segment);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_FLOAT_STEPS_H_
