#ifndef OMPRR_CI_PROBES_OPERANDS_H_
#define OMPRR_CI_PROBES_OPERANDS_H_

// Each probe is a kernel that applies one operation to the same operands, so
// that a replay elsewhere names the operations whose bits differ.

#include <math.h>
#include <stdint.h>

enum OperandCounts { kCorners = 12, kOperands = 512 };

// Every pair of corner cases comes first, and then ordinary numbers.
static inline double operand(int index, int position) {
  const double corners[kCorners] = {0,        -0.0,     1,         -1,
                                    2.5,      0x1p-140, 0x1p-1050, 0x1p127,
                                    0x1p1020, INFINITY, -INFINITY, NAN};
  if (index < kCorners * kCorners)
    return corners[position == 0 ? index / kCorners : index % kCorners];
  const uint64_t noise = (2 * index + position) * 0x9e3779b97f4a7c15;
  return ldexp((noise >> 11) * 0x1p-53 - 0.25, index % 7 - 2);
}

#define ON_THE_DEVICE _Pragma("omp target parallel for")

// Defines a probe that runs at start-up. The statements set r from x and y.
#define PROBE(name, type, ...)                                  \
  __attribute__((constructor)) static void name(void) {         \
    type xs[kOperands], ys[kOperands], results[kOperands] = {}; \
    for (int i = 0; i < kOperands; ++i) {                       \
      xs[i] = operand(i, 0);                                    \
      ys[i] = operand(i, 1);                                    \
    }                                                           \
    ON_THE_DEVICE                                               \
    for (int i = 0; i < kOperands; ++i) {                       \
      __attribute__((unused)) const type x = xs[i], y = ys[i];  \
      type r = 0;                                               \
      __VA_ARGS__;                                              \
      results[i] = r;                                           \
    }                                                           \
  }

#endif  // OMPRR_CI_PROBES_OPERANDS_H_
