// The maths functions whose bits a vendor's library decides, in both types.

#include "ci/probes/operands.h"

#define FUNCTION(name, ...)                           \
  PROBE(name##_double, double, r = name(__VA_ARGS__)) \
  PROBE(name##_float, float, r = name##f(__VA_ARGS__))

FUNCTION(acos, x)
FUNCTION(acosh, x)
FUNCTION(asin, x)
FUNCTION(asinh, x)
FUNCTION(atan, x)
FUNCTION(atanh, x)
FUNCTION(cbrt, x)
FUNCTION(cos, x)
FUNCTION(cosh, x)
FUNCTION(erf, x)
FUNCTION(erfc, x)
FUNCTION(exp, x)
FUNCTION(exp2, x)
FUNCTION(expm1, x)
FUNCTION(lgamma, x)
FUNCTION(log, x)
FUNCTION(log10, x)
FUNCTION(log1p, x)
FUNCTION(log2, x)
FUNCTION(sin, x)
FUNCTION(sinh, x)
FUNCTION(sqrt, x)
FUNCTION(tan, x)
FUNCTION(tanh, x)
FUNCTION(tgamma, x)
FUNCTION(atan2, x, y)
FUNCTION(fmod, x, y)
FUNCTION(hypot, x, y)
FUNCTION(pow, x, y)
FUNCTION(remainder, x, y)

int main(void) { return 0; }
