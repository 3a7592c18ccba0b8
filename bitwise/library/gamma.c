// newlib's tgamma is exp(lgamma(x)), which is off by up to 2,000 ULP and gives
// no exact factorials. This uses that only from 1 to 2, where lgamma is small,
// and reaches the rest by gamma(x + 1) = x gamma(x).

#include "bitwise/library/internal.h"

// (high + low) * 2^exponent
typedef struct {
  double high;
  double low;
  int exponent;
} Product;

// The factor must be exact.
static void Multiply(Product* product, double factor) {
  const double high = product->high * factor;
  product->low =
      __builtin_fma(product->high, factor, -high) + product->low * factor;
  product->high = high;
  if (__builtin_fabs(high) > 0x1p500) {
    product->high *= 0x1p-500;
    product->low *= 0x1p-500;
    product->exponent += 500;
  }
}

static double GammaNearOne(double x) { return PUBLIC(exp)(PUBLIC(lgamma)(x)); }

double PUBLIC(tgamma)(double x) {
  const double whole = __builtin_floor(x);
  if (x != x || (x < 0 && x == whole)) return NOT_A_NUMBER;
  if (x > 172) return INFINITE;
  if (__builtin_fabs(x) < 0x1p-54) return 1 / x;
  if (x < -200) return whole / 2 == __builtin_floor(whole / 2) ? 0.0 : -0.0;

  Product product = {1, 0, 0};
  if (x >= 1) {
    for (; x >= 2; x -= 1) Multiply(&product, x - 1);
    const double rest = GammaNearOne(x);
    return PUBLIC(scalbn)(__builtin_fma(product.high, rest, product.low * rest),
                          product.exponent);
  }
  // Each step is exact while it leads towards zero. The last is not, but gamma
  // is flat where it ends.
  for (; x < -0.5; x += 1) Multiply(&product, x);
  Multiply(&product, x);
  return PUBLIC(scalbn)(GammaNearOne(x + 1) / (product.high + product.low),
                        -product.exponent);
}

float PUBLIC(tgammaf)(float x) {
  return SettledFloat((float)PUBLIC(tgamma)(x));
}
