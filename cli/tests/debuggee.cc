// A program for a debugger, and for a bug report. Its first kernel is in a
// library.
#include <cstdio>
#include <cstdlib>

// Its destructor fails if it meets what the program left in it.
struct Guard {
  ~Guard() {
    if (owned != nullptr) std::abort();
  }
  int* owned = nullptr;
};

#pragma omp declare target
Guard guard;
#pragma omp end declare target

#ifndef EDIT
#define EDIT 0
#endif

int SumSecrets();

int main() {
  int squares[8] = {};
  int bias = SumSecrets();
#pragma omp target map(squares)
  {
    std::printf("one run\n");
    guard.owned = reinterpret_cast<int*>(64);
    for (int i = 0; i < 8; ++i) {
      const int square = i * i + bias + EDIT;
      squares[i] = square;  // The breakpoint.
    }
  }
#pragma omp target
  guard.owned = nullptr;
  return 0;
}
