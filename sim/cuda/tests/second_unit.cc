#include "sim/cuda/tests/second_unit.h"

#pragma omp begin declare target
int primes[4] = {2, 3, 5, 7};
int* third_prime = &primes[2];

static int Square(int x) { return x * x; }
static int Negate(int x) { return -x; }
int (*operations[2])(int) = {Square, Negate};

// Reading a volatile keeps the constructor from being folded away.
volatile int half_answer = 21;
int constructed = 2 * half_answer;

int NextTicket() {
  static int ticket = 100;
  return ticket++;
}

Triple Rotate(const Triple& triple, int by) {
  return {triple.small,
          triple.middle,
          {triple.rest[by % 3], triple.rest[(by + 1) % 3],
           triple.rest[(by + 2) % 3]}};
}
#pragma omp end declare target
