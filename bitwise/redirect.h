// `omprr flags --bitwise` includes this before every source file. In device
// code, it sends each call of a maths function to library/.

#ifndef OMPRR_BITWISE_REDIRECT_H_
#define OMPRR_BITWISE_REDIRECT_H_
#ifndef __ASSEMBLER__

#ifdef OMPRR_BITWISE_DEVICE

// With their guards defined, the headers that lead to the vendors' libraries
// are empty.
#define __CLANG_CUDA_MATH_H__
#define __CLANG_CUDA_CMATH_H__
#define __CLANG_CUDA_COMPLEX_BUILTINS
#define __CLANG_HIP_MATH_H__
#define __CLANG_HIP_CMATH_H__
// Clang's version of std::complex has the guard of libc++'s own.
#if !__has_include(<__config>)
#define _LIBCPP_COMPLEX
#endif

// A local variable may well be called y0 or exp.
#pragma clang diagnostic ignored "-Wpragmas"

// A function with another symbol is no longer one that Clang or LLVM knows, so
// neither folds it nor puts an instruction in its place.
#define OMPRR_PRAGMA(text) _Pragma(#text)
#define OMPRR_RENAME(name)                           \
  OMPRR_PRAGMA(redefine_extname name __omprr_##name) \
  OMPRR_PRAGMA(redefine_extname __builtin_##name __omprr_##name)
#define OMPRR_REDIRECT(name) OMPRR_RENAME(name) OMPRR_RENAME(name##f)

// clang-format off
OMPRR_REDIRECT(acos) OMPRR_REDIRECT(asin) OMPRR_REDIRECT(atan)
OMPRR_REDIRECT(atan2) OMPRR_REDIRECT(cos) OMPRR_REDIRECT(sin)
OMPRR_REDIRECT(tan) OMPRR_REDIRECT(sincos) OMPRR_REDIRECT(acosh)
OMPRR_REDIRECT(asinh) OMPRR_REDIRECT(atanh) OMPRR_REDIRECT(cosh)
OMPRR_REDIRECT(sinh) OMPRR_REDIRECT(tanh) OMPRR_REDIRECT(exp)
OMPRR_REDIRECT(exp2) OMPRR_REDIRECT(exp10) OMPRR_REDIRECT(expm1)
OMPRR_REDIRECT(log) OMPRR_REDIRECT(log2) OMPRR_REDIRECT(log10)
OMPRR_REDIRECT(log1p) OMPRR_REDIRECT(logb) OMPRR_REDIRECT(ilogb)
OMPRR_REDIRECT(frexp) OMPRR_REDIRECT(ldexp) OMPRR_REDIRECT(scalbn)
OMPRR_REDIRECT(scalbln) OMPRR_REDIRECT(modf) OMPRR_REDIRECT(pow)
OMPRR_REDIRECT(sqrt) OMPRR_REDIRECT(cbrt) OMPRR_REDIRECT(hypot)
OMPRR_REDIRECT(erf) OMPRR_REDIRECT(erfc) OMPRR_REDIRECT(lgamma)
OMPRR_REDIRECT(tgamma) OMPRR_REDIRECT(ceil) OMPRR_REDIRECT(floor)
OMPRR_REDIRECT(trunc) OMPRR_REDIRECT(round) OMPRR_REDIRECT(lround)
OMPRR_REDIRECT(llround) OMPRR_REDIRECT(rint) OMPRR_REDIRECT(lrint)
OMPRR_REDIRECT(llrint) OMPRR_REDIRECT(nearbyint) OMPRR_REDIRECT(fmod)
OMPRR_REDIRECT(remainder) OMPRR_REDIRECT(remquo) OMPRR_REDIRECT(fabs)
OMPRR_REDIRECT(copysign) OMPRR_REDIRECT(nextafter) OMPRR_REDIRECT(fdim)
OMPRR_REDIRECT(fmax) OMPRR_REDIRECT(fmin) OMPRR_REDIRECT(fma)
OMPRR_REDIRECT(j0) OMPRR_REDIRECT(j1) OMPRR_REDIRECT(jn)
OMPRR_REDIRECT(y0) OMPRR_REDIRECT(y1) OMPRR_REDIRECT(yn)
OMPRR_REDIRECT(cabs) OMPRR_REDIRECT(carg) OMPRR_REDIRECT(cproj)
OMPRR_REDIRECT(csqrt) OMPRR_REDIRECT(cexp) OMPRR_REDIRECT(clog)
OMPRR_REDIRECT(cpow) OMPRR_REDIRECT(ccos) OMPRR_REDIRECT(csin)
OMPRR_REDIRECT(ctan) OMPRR_REDIRECT(ccosh) OMPRR_REDIRECT(csinh)
OMPRR_REDIRECT(ctanh) OMPRR_REDIRECT(cacos) OMPRR_REDIRECT(casin)
OMPRR_REDIRECT(catan) OMPRR_REDIRECT(cacosh) OMPRR_REDIRECT(casinh)
OMPRR_REDIRECT(catanh)
OMPRR_PRAGMA(redefine_extname lgamma_r __omprr_lgamma_r)
OMPRR_PRAGMA(redefine_extname lgammaf_r __omprr_lgammaf_r)
// Not the builtins, from which NAN is made.
OMPRR_PRAGMA(redefine_extname nan __omprr_nan)
OMPRR_PRAGMA(redefine_extname nanf __omprr_nanf)
// clang-format on

#undef OMPRR_REDIRECT
#undef OMPRR_RENAME
#undef OMPRR_PRAGMA

#elif defined(__FAST_MATH__) || __FINITE_MATH_ONLY__

#warning \
    "-ffast-math, -Ofast or -ffinite-math-only defeats `omprr flags --bitwise`"

#elif defined(__OPTIMIZE__)
#pragma clang system_header

// The other such flags define no macro. They show in what the optimiser takes
// to be the same value.
extern void omprr_bitwise_is_defeated(void) __attribute__((warning(
    "a flag such as -funsafe-math-optimizations, -fassociative-math, "
    "-freciprocal-math, -fno-signed-zeros or -fapprox-func defeats `omprr "
    "flags --bitwise`")));
// So that the program still links.
__attribute__((weak, visibility("hidden"), noinline)) void
omprr_bitwise_is_defeated(void) {}

#define OMPRR_IS_SAME(a, b)                                  \
  __builtin_constant_p(__builtin_bit_cast(long long, (a)) == \
                       __builtin_bit_cast(long long, (b)))
__attribute__((used, nodebug)) static void omprr_bitwise_check_flags(double x) {
  if (OMPRR_IS_SAME(x * 3.0 * 5.0, x * 15.0) ||
      OMPRR_IS_SAME(x / 3.0, x * (1 / 3.0)) || OMPRR_IS_SAME(x + 0.0, x) ||
      OMPRR_IS_SAME(__builtin_elementwise_pow(x, 3.0), __builtin_powi(x, 3)))
    omprr_bitwise_is_defeated();
}
#undef OMPRR_IS_SAME

#endif
#endif  // __ASSEMBLER__
#endif  // OMPRR_BITWISE_REDIRECT_H_
