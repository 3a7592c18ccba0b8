// Reads the output of maths.c, and prints each function's largest error in ULP
// against MPFR and MPC, with the line that has it. A wrong NaN, infinity or
// sign of zero is an infinite error.

#include <mpc.h>
#include <mpfr.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <map>
#include <sstream>
#include <string>

namespace {

constexpr mpfr_prec_t kPrecision = 128;
constexpr mpfr_rnd_t kNear = MPFR_RNDN;
constexpr double kWrong = INFINITY;

class Number {
 public:
  explicit Number(double x = 0, double y = 0) {
    mpc_init2(value_, kPrecision);
    mpc_set_d_d(value_, x, y, MPC_RNDNN);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpc_clear(value_); }

  mpc_ptr both() { return value_; }
  mpfr_ptr real() { return mpc_realref(value_); }
  mpfr_ptr imaginary() { return mpc_imagref(value_); }

 private:
  mpc_t value_;
};

template <int (*Function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)>
int Unary(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr, mpfr_rnd_t rounding) {
  return Function(result, x, rounding);
}

#define ONE(name, function) {#name, Unary<mpfr_##function>}
const std::map<std::string,
               int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>
    kReal = {ONE(acos, acos),
             ONE(asin, asin),
             ONE(atan, atan),
             ONE(cos, cos),
             ONE(sin, sin),
             ONE(tan, tan),
             ONE(acosh, acosh),
             ONE(asinh, asinh),
             ONE(atanh, atanh),
             ONE(cosh, cosh),
             ONE(sinh, sinh),
             ONE(tanh, tanh),
             ONE(exp, exp),
             ONE(exp2, exp2),
             ONE(exp10, exp10),
             ONE(expm1, expm1),
             ONE(log, log),
             ONE(log2, log2),
             ONE(log10, log10),
             ONE(log1p, log1p),
             ONE(sqrt, sqrt),
             ONE(cbrt, cbrt),
             ONE(erf, erf),
             ONE(erfc, erfc),
             ONE(tgamma, gamma),
             ONE(ceil, rint_ceil),
             ONE(floor, rint_floor),
             ONE(trunc, rint_trunc),
             ONE(round, rint_round),
             ONE(rint, rint),
             ONE(nearbyint, rint),
             ONE(fabs, abs),
             ONE(j0, j0),
             ONE(j1, j1),
             ONE(y0, y0),
             ONE(y1, y1),
             {"atan2", mpfr_atan2},
             {"pow", mpfr_pow},
             {"hypot", mpfr_hypot},
             {"fmod", mpfr_fmod},
             {"remainder", mpfr_remainder},
             {"fdim", mpfr_dim},
             {"fmax", mpfr_max},
             {"fmin", mpfr_min},
             {"cabs", mpfr_hypot}};

const std::map<std::string, int (*)(mpc_ptr, mpc_srcptr, mpc_rnd_t)> kComplex =
    {{"cproj", mpc_proj},  {"csqrt", mpc_sqrt},   {"cexp", mpc_exp},
     {"clog", mpc_log},    {"ccos", mpc_cos},     {"csin", mpc_sin},
     {"ctan", mpc_tan},    {"ccosh", mpc_cosh},   {"csinh", mpc_sinh},
     {"ctanh", mpc_tanh},  {"cacos", mpc_acos},   {"casin", mpc_asin},
     {"catan", mpc_atan},  {"cacosh", mpc_acosh}, {"casinh", mpc_asinh},
     {"catanh", mpc_atanh}};

template <typename Real>
class Checker {
 public:
  Checker(const std::array<Real, 6>& values, int whole)
      : x_(values[0]),
        y_(values[1]),
        z_(values[2]),
        w_(values[3]),
        first_(values[4]),
        second_(values[5]),
        whole_(whole) {}

  double ErrorOf(const std::string& name) {
    Number x(x_, y_);
    Number exact;
    if (kComplex.contains(name) || name == "cpow" || name == "cdiv")
      return ComplexError(name);
    int sign = 0;
    if (const auto function = kReal.find(name); function != kReal.end()) {
      function->second(exact.real(), x.real(), x.imaginary(), kNear);
    } else if (name == "jn" || name == "yn") {
      (name == "jn" ? mpfr_jn : mpfr_yn)(exact.real(), 3, x.real(), kNear);
    } else if (name == "carg") {
      mpc_arg(exact.real(), x.both(), kNear);
    } else if (name == "lgamma" || name == "lgamma_r") {
      mpfr_lgamma(exact.real(), &sign, x.real(), kNear);
      if (name == "lgamma_r" && std::isfinite(first_) && sign != second_)
        return kWrong;
    } else if (name == "sincos") {
      mpfr_sin_cos(exact.real(), exact.imaginary(), x.real(), kNear);
      return std::max(Error(exact.real(), first_),
                      Error(exact.imaginary(), second_));
    } else {
      return IsAsTheHostHasIt(name) ? 0 : kWrong;
    }
    // These have zeros that no formula lands on exactly.
    const bool is_against_one =
        name[0] == 'j' || name[0] == 'y' || (sign != 0 && x_ < 0);
    return Error(exact.real(), first_, is_against_one ? 1 : 0);
  }

 private:
  using Limits = std::numeric_limits<Real>;

  static Real Rounded(mpfr_srcptr exact) {
    return sizeof(Real) == sizeof(float) ? mpfr_get_flt(exact, kNear)
                                         : mpfr_get_d(exact, kNear);
  }

  // In ULP of the exact value, or of `least` if that is larger.
  static double Error(mpfr_srcptr exact, Real found, Real least = 0) {
    const Real rounded = Rounded(exact);
    if (!std::isfinite(rounded) || !std::isfinite(found) ||
        (mpfr_zero_p(exact) && least == 0)) {
      return IsSame(found, rounded) ? 0 : kWrong;
    }
    const Real size = std::max({std::abs(rounded), least, Limits::min()});
    Number error;
    mpfr_sub_d(error.real(), exact, found, kNear);
    mpfr_mul_2si(error.real(), error.real(),
                 Limits::digits - 1 - std::ilogb(size), kNear);
    return std::abs(mpfr_get_d(error.real(), kNear));
  }

  static bool IsSame(Real a, Real b) {
    return std::isnan(a) ? std::isnan(b)
                         : a == b && std::signbit(a) == std::signbit(b);
  }

  // Both parts are measured against the larger. Only finite arguments count,
  // and only those for which MPC takes no minutes.
  double ComplexError(const std::string& name) {
    const bool is_binary = name == "cpow" || name == "cdiv";
    const bool is_periodic =
        name == "cexp" || name == "cpow" || name.starts_with("ccos") ||
        name.starts_with("csin") || name.starts_with("ctan");
    for (const Real part : {x_, y_, is_binary ? z_ : x_, is_binary ? w_ : x_}) {
      if (!std::isfinite(part) ||
          (is_periodic && std::abs(part) > (is_binary ? 4 : 750)) ||
          (name == "cpow" && std::abs(part) < 0x1p-10))
        return 0;
    }
    Number x(x_, y_);
    Number y(z_, w_);
    Number exact;
    if (is_binary) {
      (name == "cpow" ? mpc_pow : mpc_div)(exact.both(), x.both(), y.both(),
                                           MPC_RNDNN);
    } else {
      kComplex.at(name)(exact.both(), x.both(), MPC_RNDNN);
    }
    const Real size =
        std::max({std::abs(Rounded(exact.real())),
                  std::abs(Rounded(exact.imaginary())), Limits::min()});
    if (!std::isfinite(size))
      return std::isinf(first_) || std::isinf(second_) ||
                     !mpfr_number_p(exact.real())
                 ? 0
                 : kWrong;
    return std::max(Error(exact.real(), first_, size),
                    Error(exact.imaginary(), second_, size));
  }

  // For the functions that have one right answer.
  bool IsAsTheHostHasIt(const std::string& name) const {
    int whole = 0;
    Real part = 0;
    if (name == "frexp") {
      return IsSame(first_, std::frexp(x_, &whole)) &&
             (!std::isfinite(x_) || second_ == whole);
    }
    if (name == "modf")
      return IsSame(first_, std::modf(x_, &part)) && IsSame(second_, part);
    if (name == "remquo") {
      return IsSame(first_, std::remquo(x_, y_, &whole)) &&
             (std::isnan(first_) || second_ == whole % 8);
    }
    const std::map<std::string, Real> answers = {
        {"logb", std::logb(x_)},
        {"ilogb", std::ilogb(x_)},
        {"lrint", std::lrint(x_)},
        {"llrint", std::llrint(x_)},
        {"lround", std::lround(x_)},
        {"llround", std::llround(x_)},
        {"copysign", std::copysign(x_, std::isnan(y_) ? 1 : y_)},
        {"nextafter", std::nextafter(x_, y_)},
        {"fma", std::fma(x_, y_, z_)},
        {"ldexp", std::ldexp(x_, whole_)},
        {"scalbn", std::scalbn(x_, whole_)},
        {"scalbln", std::scalbln(x_, whole_)},
        {"nan", NAN}};
    return IsSame(first_, answers.at(name));
  }

  Real x_, y_, z_, w_, first_, second_;
  int whole_;
};

template <typename Real, typename Bits>
double ErrorIn(std::istream& line, const std::string& name) {
  int whole = 0;
  line >> whole >> std::hex;
  std::array<Real, 6> values;
  for (Real& value : values) {
    Bits bits = 0;
    line >> bits;
    value = std::bit_cast<Real>(bits);
  }
  return line ? Checker<Real>(values, whole).ErrorOf(name) : kWrong;
}

}  // namespace

int main() {
  // By function and type.
  std::map<std::pair<std::string, std::string>, std::pair<double, std::string>>
      worst;
  for (std::string text; std::getline(std::cin, text);) {
    std::istringstream line(text);
    std::string name;
    std::string type;
    line >> name >> type;
    const double error = type == "float"
                             ? ErrorIn<float, uint32_t>(line, name)
                             : ErrorIn<double, uint64_t>(line, name);
    auto& known = worst[{name, type}];
    known = std::max(known, std::pair(std::min(error, 1e300), text));
  }
  for (const auto& [function, found] : worst)
    std::cout << found.first << ' ' << found.second << '\n';
}
