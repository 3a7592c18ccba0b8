// A `forall` template, whose kernels share a line and differ only by lambda.

#include "corpus/check.h"

template <typename Body>
void forall(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i) body(i);
}

int main() {
  constexpr int kSize = 256;
  static float storage[2][kSize];
  float* x = storage[0];
  float* y = storage[1];
  float offset = 0.5f;
#pragma omp target data map(from : x[0 : kSize], y[0 : kSize]) map(to : offset)
  {
    forall(kSize, [=](int i) { x[i] = static_cast<float>(i); });
    forall(kSize, [=](int i) { y[i] = 2 * x[i]; });
    forall(kSize, [y, &offset](int i) { y[i] += offset; });
  }
  for (int i = 0; i < kSize; ++i) CHECK(y[i] == 2 * i + 0.5f);
  return 0;
}
