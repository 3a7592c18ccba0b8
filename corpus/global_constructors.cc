// A global whose constructor runs on the device, and leaves a pointer in it.

#include "corpus/check.h"

#pragma omp declare target
volatile int seed =
    3;  // So that the compiler cannot do the constructor's work.

class Powers {
 public:
  Powers() noexcept : next_(values_) {
    int power = 1;
    // Clang 19 compiles a range-based loop here into nothing on NVPTX.
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (int i = 0; i < 6; ++i) values_[i] = power *= seed;
  }

  int Take() { return *next_++; }

 private:
  int values_[6];
  int* next_;
};

Powers powers;
#pragma omp end declare target

int main() {
  for (int expected = 3; expected <= 27; expected *= 3) {
    int taken = 0;
#pragma omp target map(from : taken)
    taken = powers.Take();
    CHECK(taken == expected);
  }
  return 0;
}
