// Runs the same arithmetic on the host and on the device. IEEE operations must
// agree bit for bit, and the two maths libraries to a few units in the last
// place.

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <bit>
#include <type_traits>

namespace {

constexpr int kCount = 4096;

template <typename T>
using Word =
    std::conditional_t<sizeof(T) <= 2,
                       std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

template <typename T>
uint64_t BitsOf(T value) {
  return __builtin_bit_cast(Word<T>, value);
}

template <typename T>
T FromBits(uint64_t bits) {
  return __builtin_bit_cast(T, static_cast<Word<T>>(bits));
}

// Folds many results into one.
template <typename... Values>
uint64_t Mix(Values... values) {
  uint64_t mixed = 0;
  ((mixed = mixed * 0x9e3779b97f4a7c15 + BitsOf(values)), ...);
  return mixed;
}

// Each list below calls `visit` with every one of its expressions.
#define CHECK(tolerance, ...)                                                  \
  visit(#__VA_ARGS__, tolerance, T(),                                          \
        []([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { \
          return __VA_ARGS__;                                                  \
        })

template <typename T>
void Integers(auto& visit) {
  using U = std::make_unsigned_t<T>;
  constexpr int kBits = 8 * sizeof(T);
  CHECK(0, b == 0 || b == T(-1) ? 0 : Mix(T(a / b), T(a % b), T(a / 7)));
  CHECK(0, Mix(T(uint64_t(a) * b + c), T(uint64_t(a) - b), T((a & b) | ~c),
               T(static_cast<unsigned __int128>(a) * b >> kBits)));
  CHECK(0, Mix(T(a >> U(b) % kBits), T(U(a) << U(b) % kBits),
               std::rotl(U(a), b % kBits), __builtin_bswap64(a)));
  CHECK(0, Mix(std::popcount(U(a)), std::countl_zero(U(b)),
               std::countr_zero(U(c))));
  CHECK(0, Mix(a < b ? a : b, a >= c, __builtin_elementwise_add_sat(a, b),
               __builtin_elementwise_sub_sat(a, c), float(a), double(b)));
}

template <typename T>
void Ieee(auto& visit) {
  CHECK(0, a * b - c);
  CHECK(0, a / b);
  CHECK(0, sqrt(a));
  CHECK(0, fma(a, b, c));
  CHECK(0, ldexp(a, static_cast<int8_t>(BitsOf(b))));
  CHECK(0, a != a ? 0 : Mix(floor(a), ceil(a), trunc(a), rint(a), round(a)));
  CHECK(0, a != a ? 0 : Mix(float(a), double(a), copysign(a, b)));
  CHECK(0, Mix(a < b, !(b >= c), __builtin_isinf(a) != 0, __builtin_isnormal(b),
               fabs(a) < T(2e9) ? int(a) : 0, fabs(b) < T(9e18) ? long(b) : 0));
}

template <typename T>
void Library(auto& visit) {
  CHECK(2, exp(a));
  CHECK(3, log(a));
  // For floats, Clang 19 replaces these two with rough inline formulas.
  CHECK(2, a != a || b != b ? 0 : pow(fabs(double(a)), double(b)));
  CHECK(0, fmod(double(a), double(b)));
  CHECK(2, sin(a));
  CHECK(4, tan(a));
  CHECK(3, atan2(a, b));
  CHECK(3, erf(a));
}

void Halves(auto& visit) {
  using T = _Float16;
  CHECK(0, T(a + b));
  CHECK(0, T(a * b));
  CHECK(0, T(a / b));
  CHECK(0, a != a ? 0 : Mix(float(a), T(float(a) * 3.1f + 1), a < b));
}

// Vectors become packed instructions, and their elements SDWA operands.
void Vectors(auto& visit) {
  using T = uint64_t;
  using Shorts = uint16_t __attribute__((vector_size(8)));
  using Bytes = uint8_t __attribute__((vector_size(8)));
  using Floats = float __attribute__((vector_size(8)));
  constexpr T kFinite = 0x9fffffff9fffffff;
  CHECK(0, Mix(Shorts(a) * Shorts(b) - (Shorts(c) >> 3),
               __builtin_elementwise_max(Shorts(a), Shorts(b))));
  CHECK(0, Mix(Bytes(a) * Bytes(b) + (Bytes(c) >> 1),
               __builtin_shufflevector(Bytes(a), Bytes(b), 9, 0, 3, 3, 15, 8, 2,
                                       7)));
  CHECK(0,
        Mix(Floats(a & kFinite) * -Floats(b & kFinite) + Floats(c & kFinite)));
}

void ForEachExpression(auto visit) {
  Integers<int8_t>(visit);
  Integers<uint16_t>(visit);
  Integers<int32_t>(visit);
  Integers<uint32_t>(visit);
  Integers<int64_t>(visit);
  Integers<uint64_t>(visit);
  Ieee<float>(visit);
  Ieee<double>(visit);
  Library<float>(visit);
  Library<double>(visit);
  Halves(visit);
  Vectors(visit);
}

// One kernel serves them all, because each takes a second to compile.
uint64_t Evaluate(int expression, const uint64_t* inputs) {
  uint64_t result = 0;
  ForEachExpression([&]<typename T>(const char*, int, T, auto function) {
    if (expression-- != 0) return;
    result = BitsOf(function(FromBits<T>(inputs[0]), FromBits<T>(inputs[1]),
                             FromBits<T>(inputs[2])));
  });
  return result;
}

uint64_t Random() { return uint64_t(mrand48()) << 32 ^ uint32_t(mrand48()); }

// Random bits with the corners mixed in: zeros, extremes, subnormals, NaNs.
template <typename T>
uint64_t RandomInput() {
  constexpr int kBits = 8 * sizeof(T);
  const uint64_t bits = Random() >> (64 - kBits);
  const uint64_t top_bits = ~uint64_t{0} << Random() % kBits;
  switch (Random() % 8) {
    case 0:
      return bits >> Random() % kBits;
    case 1:
      return top_bits;
    case 2:
      return top_bits ^ uint64_t { 1 } << (kBits - 1);
    case 3:
      return bits % 3;
    case 4:
      return BitsOf(T(int16_t(bits)) / T(99));
    case 5:
      return BitsOf(T(int16_t(bits)) / T(30001));
    default:
      return bits;
  }
}

template <typename T>
bool Agree(uint64_t host, uint64_t device, uint64_t tolerance) {
  if constexpr (!std::is_integral_v<T>) {
    if (__builtin_isnan(FromBits<T>(host)))
      return __builtin_isnan(FromBits<T>(device));
    if (tolerance > 0 && FromBits<T>(host) == FromBits<T>(device)) return true;
  }
  return (host < device ? device - host : host - device) <= tolerance;
}

uint64_t inputs[kCount][3];
uint64_t outputs[kCount];

void RunOnDevice(int expression) {
#pragma omp target teams distribute parallel for map(to : inputs) \
    map(from : outputs)
  for (int i = 0; i < kCount; ++i) {
    outputs[i] = omp_is_initial_device() ? 0 : Evaluate(expression, inputs[i]);
  }
}

}  // namespace

int main() {
  int failures = 0;
  int expression = 0;
  ForEachExpression(
      [&]<typename T>(const char* text, int tolerance, T, auto function) {
        for (auto& triple : inputs) {
          for (uint64_t& input : triple) input = RandomInput<T>();
        }
        RunOnDevice(expression);
        for (int i = 0; i < kCount; ++i) {
          const uint64_t expected = Evaluate(expression, inputs[i]);
          using Result = decltype(function(T(), T(), T()));
          if (Agree<Result>(expected, outputs[i], tolerance)) continue;
          printf("%s on %zu bytes (%#lx, %#lx, %#lx): %#lx, not %#lx\n", text,
                 sizeof(T), inputs[i][0], inputs[i][1], inputs[i][2],
                 outputs[i], expected);
          ++failures;
          break;
        }
        ++expression;
      });
  return failures == 0 ? 0 : 1;
}
