// Prints the bits of expressions that reach the maths library indirectly, or
// that its redirection could break.

namespace {
// Before <cmath>, these names are still waiting for their functions.
double Slope(double y0, double y1, double exp) { return (y1 - y0) / exp; }
}  // namespace

#include <bit>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>

constexpr float kFolded = std::fmax(1.0f, 2.0f);

int main(int argc, char**) {
  double results[10];
  const double x = argc * 0.37;
  const float y = argc * 1.7f;
#pragma omp target map(from : results)
  {
    const std::complex<double> z(x, y);
    const std::complex<float> w(y, 0.3f);
    double (*volatile sine)(double) = sin;
    results[0] = std::hypot(x, x, 2.0) + std::lerp(x, 2.0, 0.3);
    results[1] =
        std::abs(-argc) + labs(argc - 4L) + llabs(argc - 9LL) + std::abs(y);
    results[2] = std::isnan(x) + std::signbit(-x) + std::fpclassify(y);
    results[3] = (z * std::complex<double>(INFINITY, NAN)).real();
    results[4] =
        (std::pow(z, 3) + std::pow(z, x) + std::polar(x, 2.0) + std::log10(z))
            .imag();
    results[5] = (std::exp(w) / w * std::sqrt(w)).real();
    results[6] = std::pow(y, 3) + std::exp(argc) + kFolded + Slope(x, y, 3);
    results[7] = sine(x) + __builtin_sin(x) + 1 / std::sqrt(y);
    results[8] = exp(1.0) + sin(1e22) + powf(1.1f, 30.0f);
    results[9] = std::sqrt(-x);
  }
  for (const double result : results)
    std::printf("%lx ", std::bit_cast<unsigned long>(result));
  std::printf("\n");
}
