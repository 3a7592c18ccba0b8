// A kernel that gets the address of an indirect function as a parameter.

#include "corpus/check.h"

int five(void) { return 5; }
#pragma omp declare target to(five) indirect

int main(void) {
  int (*volatile chosen)(void) = five;
  int (*function)(void) = chosen;
  int value = 0;
#pragma omp target map(from : value)
  value = function();
  CHECK(value == 5);
  return 0;
}
