// The complex functions, and the two that Clang calls to multiply and divide.
// newlib's take the wrong side of a branch cut for -0, and overflow early. The
// inverse functions use square roots in the way that Kahan proposed, so that
// nothing cancels. Floats are computed as doubles, and rounded.

#include "bitwise/library/internal.h"

typedef _Complex double Complex;
typedef _Complex float ComplexFloat;

#define RE __real__
#define IM __imag__

static double Abs(double x) { return __builtin_fabs(x); }
static double WithSign(double x, double of) {
  return __builtin_copysign(x, Settled(of));
}
static double Larger(double x, double y) {
  return Abs(x) > Abs(y) ? Abs(x) : Abs(y);
}

static Complex Make(double x, double y) {
  return __builtin_complex(Settled(x), Settled(y));
}
static ComplexFloat Narrow(Complex z) {
  return __builtin_complex(SettledFloat((float)RE z),
                           SettledFloat((float)IM z));
}
static Complex TimesI(Complex z) { return Make(-IM z, RE z); }
static Complex OverI(Complex z) { return Make(IM z, -RE z); }
static int IsInfinite(Complex z) {
  return __builtin_isinf(RE z) || __builtin_isinf(IM z);
}

// A zero stays one, even beside an infinity.
static double Times(double x, double y) {
  return x == 0 || y == 0 ? WithSign(0, x) * WithSign(1, y) : x * y;
}

// Where an infinite number points, as C's Annex G has it.
static Complex Direction(Complex z) {
  return __builtin_complex(WithSign(__builtin_isinf(RE z) != 0, RE z),
                           WithSign(__builtin_isinf(IM z) != 0, IM z));
}
static Complex WithoutNans(Complex z) {
  return __builtin_complex(RE z != RE z ? 0 : RE z, IM z != IM z ? 0 : IM z);
}
static Complex Product(Complex z, Complex w) {
  return Make(RE z * RE w - IM z * IM w, RE z * IM w + IM z * RE w);
}

Complex __muldc3(double a, double b, double c, double d) {
  const Complex z = __builtin_complex(a, b);
  const Complex w = __builtin_complex(c, d);
  const Complex plain = Product(z, w);
  if (RE plain == RE plain || IM plain == IM plain ||
      !(IsInfinite(z) || IsInfinite(w))) {
    return plain;
  }
  const Complex way = Product(IsInfinite(z) ? Direction(z) : WithoutNans(z),
                              IsInfinite(w) ? Direction(w) : WithoutNans(w));
  return Make(INFINITE * RE way, INFINITE * IM way);
}

// Brings the larger part near 1, and returns the power of two taken out.
static int Normalise(Complex* z) {
  const double size = Larger(RE * z, IM * z);
  if (size == 0 || !__builtin_isfinite(size) ||
      (size > 0x1p-250 && size < 0x1p250))
    return 0;
  const int exponent = PUBLIC(ilogb)(size);
  *z = __builtin_complex(PUBLIC(scalbn)(RE * z, -exponent),
                         PUBLIC(scalbn)(IM * z, -exponent));
  return exponent;
}

Complex __divdc3(double a, double b, double c, double d) {
  Complex z = __builtin_complex(a, b);
  Complex w = __builtin_complex(c, -d);
  if (c == 0 && d == 0)
    return Make(WithSign(INFINITE, c) * a, WithSign(INFINITE, c) * b);
  if (IsInfinite(z) != IsInfinite(w)) {
    const double size = IsInfinite(z) ? INFINITE : 0;
    const Complex way =
        IsInfinite(z) ? Product(Direction(z), w) : Product(z, Direction(w));
    return Make(size * RE way, size * IM way);
  }
  const int exponent = Normalise(&z) - Normalise(&w);
  const double norm = RE w * RE w + IM w * IM w;
  const Complex top = Product(z, w);
  const Complex quotient = Make(RE top / norm, IM top / norm);
  return exponent == 0 ? quotient
                       : Make(PUBLIC(scalbn)(RE quotient, exponent),
                              PUBLIC(scalbn)(IM quotient, exponent));
}

ComplexFloat __mulsc3(float a, float b, float c, float d) {
  return Narrow(__muldc3(a, b, c, d));
}
ComplexFloat __divsc3(float a, float b, float c, float d) {
  return Narrow(__divdc3(a, b, c, d));
}

double PUBLIC(cabs)(Complex z) { return PUBLIC(hypot)(RE z, IM z); }
double PUBLIC(carg)(Complex z) { return PUBLIC(atan2)(IM z, RE z); }
float PUBLIC(cabsf)(ComplexFloat z) {
  return SettledFloat((float)PUBLIC(cabs)(z));
}
float PUBLIC(cargf)(ComplexFloat z) {
  return SettledFloat((float)PUBLIC(carg)(z));
}

Complex PUBLIC(cproj)(Complex z) {
  return IsInfinite(z) ? Make(INFINITE, WithSign(0, IM z)) : Make(RE z, IM z);
}

Complex PUBLIC(csqrt)(Complex z) {
  const double x = RE z;
  const double y = IM z;
  if (__builtin_isinf(y)) return Make(INFINITE, y);
  if (x == 0 && y == 0) return Make(0, y);
  const double size = Larger(x, y);
  const double scale = size > 0x1p1000    ? 0x1p-2
                       : size < 0x1p-1000 ? 0x1p100
                                          : 1;
  const double square = scale * scale;
  const double root =
      __builtin_sqrt((Abs(x * square) + PUBLIC(hypot)(x * square, y * square)) /
                     2) /
      scale;
  const double other = y / (2 * root);
  return x >= 0 ? Make(root, other) : Make(Abs(other), WithSign(root, y));
}

// scale * e^x * (cos y + i sin y), where e^x alone may overflow.
static Complex Polar(double x, double y, double scale) {
  double sine;
  double cosine;
  PUBLIC(sincos)(y, &sine, &cosine);
  const double rest = x > 700 ? PUBLIC(exp)(x - 700) : 1;
  const double size = scale * PUBLIC(exp)(x > 700 ? 700 : x);
  return Make(Times(Times(size, cosine), rest), Times(Times(size, sine), rest));
}

Complex PUBLIC(cexp)(Complex z) {
  if (RE z == INFINITE && !__builtin_isfinite(IM z))
    return Make(INFINITE, NOT_A_NUMBER);
  return Polar(RE z, IM z, 1);
}

Complex PUBLIC(clog)(Complex z) {
  const double angle = PUBLIC(carg)(z);
  const double large = Larger(RE z, IM z);
  if (large >= 0.5 && large <= 2) {
    // |z|^2 - 1, without the cancellation near the unit circle.
    const double small = large == Abs(RE z) ? IM z : RE z;
    const double square = large * large;
    const double excess = __builtin_fma(small, small, square - 1) +
                          __builtin_fma(large, large, -square);
    return Make(PUBLIC(log1p)(excess) / 2, angle);
  }
  const int exponent = Normalise(&z);
  return Make(PUBLIC(log)(PUBLIC(cabs)(z)) + exponent * 0x1.62e42fefa39efp-1,
              angle);
}

Complex PUBLIC(cpow)(Complex z, Complex w) {
  if (RE w == 0 && IM w == 0) return 1;
  if (RE z == 0 && IM z == 0 && RE w > 0) return 0;
  const Complex logarithm = PUBLIC(clog)(z);
  return PUBLIC(cexp)(__muldc3(RE w, IM w, RE logarithm, IM logarithm));
}

// cosh z if `is_odd` is 0, and sinh z if it is 1.
static Complex Hyperbolic(Complex z, int is_odd) {
  const double x = RE z;
  if (__builtin_isinf(x) && !__builtin_isfinite(IM z))
    return Make(INFINITE, NOT_A_NUMBER);
  if (Abs(x) > 700) {
    const Complex half = Polar(Abs(x), IM z, 0.5);
    const double sign = WithSign(1, x);
    return is_odd ? Make(sign * RE half, IM half)
                  : Make(RE half, sign * IM half);
  }
  double sine;
  double cosine;
  PUBLIC(sincos)(IM z, &sine, &cosine);
  const double even = PUBLIC(cosh)(x);
  const double odd = PUBLIC(sinh)(x);
  return Make(Times(is_odd ? odd : even, cosine),
              Times(is_odd ? even : odd, sine));
}

Complex PUBLIC(ccosh)(Complex z) { return Hyperbolic(z, 0); }
Complex PUBLIC(csinh)(Complex z) { return Hyperbolic(z, 1); }

Complex PUBLIC(ctanh)(Complex z) {
  const double x = RE z;
  double sine;
  double cosine;
  PUBLIC(sincos)(IM z, &sine, &cosine);
  if (Abs(x) > 22 && (sine == sine || __builtin_isinf(x))) {
    return Make(WithSign(1, x),
                Times(4 * sine * cosine, PUBLIC(exp)(-2 * Abs(x))));
  }
  const double odd = PUBLIC(sinh)(x);
  const double bottom = odd * odd + cosine * cosine;
  return Make(x == 0 ? x : odd * PUBLIC(cosh)(x) / bottom,
              IM z == 0 ? IM z : sine * cosine / bottom);
}

// Beyond this, 1 is lost beside z, and the products below could overflow.
static int IsHuge(Complex z) {
  return Abs(RE z) > 0x1p500 || Abs(IM z) > 0x1p500;
}
static double LogOfTwice(Complex z) {
  return RE PUBLIC(clog)(z) + 0x1.62e42fefa39efp-1;
}

Complex PUBLIC(casin)(Complex z) {
  if (IsHuge(z))
    return Make(PUBLIC(atan2)(RE z, Abs(IM z)), WithSign(LogOfTwice(z), IM z));
  const Complex below = PUBLIC(csqrt)(Make(1 - RE z, -IM z));
  const Complex above = PUBLIC(csqrt)(Make(1 + RE z, IM z));
  return Make(PUBLIC(atan2)(RE z, RE below * RE above - IM below * IM above),
              PUBLIC(asinh)(RE below * IM above - IM below * RE above));
}

Complex PUBLIC(cacos)(Complex z) {
  if (IsHuge(z))
    return Make(Abs(PUBLIC(carg)(z)), -WithSign(LogOfTwice(z), IM z));
  const Complex below = PUBLIC(csqrt)(Make(1 - RE z, -IM z));
  const Complex above = PUBLIC(csqrt)(Make(1 + RE z, IM z));
  return Make(2 * PUBLIC(atan2)(RE below, RE above),
              PUBLIC(asinh)(RE above * IM below - IM above * RE below));
}

Complex PUBLIC(cacosh)(Complex z) {
  const Complex angle = PUBLIC(cacos)(z);
  return Make(Abs(IM angle), WithSign(RE angle, IM z));
}

Complex PUBLIC(catanh)(Complex z) {
  const double x = Abs(RE z);
  const double y = IM z;
  if (IsHuge(z)) {
    const double size = PUBLIC(cabs)(z);
    return Make(WithSign(IsInfinite(z) ? 0 : x / size / size, RE z),
                y == y ? WithSign(PI / 2, y) : y);
  }
  // There, the square of y could underflow.
  const double real =
      x == 1 && Abs(y) < 0x1p-30
          ? (0x1.62e42fefa39efp-1 - PUBLIC(log)(Abs(y))) / 2
          : PUBLIC(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return Make(WithSign(real, RE z),
              PUBLIC(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

Complex PUBLIC(ccos)(Complex z) { return PUBLIC(ccosh)(TimesI(z)); }
Complex PUBLIC(csin)(Complex z) { return OverI(PUBLIC(csinh)(TimesI(z))); }
Complex PUBLIC(ctan)(Complex z) { return OverI(PUBLIC(ctanh)(TimesI(z))); }
Complex PUBLIC(casinh)(Complex z) { return OverI(PUBLIC(casin)(TimesI(z))); }
Complex PUBLIC(catan)(Complex z) { return OverI(PUBLIC(catanh)(TimesI(z))); }

ComplexFloat PUBLIC(cpowf)(ComplexFloat z, ComplexFloat w) {
  return Narrow(PUBLIC(cpow)(z, w));
}

#define ROUNDED(name)                            \
  ComplexFloat PUBLIC(name##f)(ComplexFloat z) { \
    return Narrow(PUBLIC(name)(z));              \
  }
// clang-format off
ROUNDED(cproj) ROUNDED(csqrt) ROUNDED(cexp) ROUNDED(clog)
ROUNDED(ccos) ROUNDED(csin) ROUNDED(ctan) ROUNDED(ccosh) ROUNDED(csinh)
ROUNDED(ctanh) ROUNDED(cacos) ROUNDED(casin) ROUNDED(catan) ROUNDED(cacosh)
ROUNDED(casinh) ROUNDED(catanh)
