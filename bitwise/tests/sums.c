// Prints the value of one sum, which is taken in many ways, and
// fails unless they all agree.

#include <math.h>
#include <omprr_sum.h>
#include <stdio.h>
#include <string.h>

enum { kCount = 700 };
static double terms[kCount];

int main(void) {
  // Large terms come late and cancel, so every order of plain additions gives
  // another answer.
  for (int i = 0; i < kCount; ++i)
    terms[i] = ldexp(i % 2 == 0 ? i / 7.0 : -i / 11.0, i % 211 - 190);
  terms[500] = 1e18;
  terms[650] = -1e18;

  omprr_sum expected = {0};
  for (int i = 0; i < kCount; ++i) omprr_sum_add(&expected, terms[i]);
  int wrong = 0;
  for (int teams = 1; teams < 10; teams += 4) {
    omprr_sum reduced = {0};
    omprr_sum shared = {0};
    double value;
#pragma omp target teams distribute parallel for num_teams(teams) \
    thread_limit(teams * 16) reduction(omprr_add : reduced)
    for (int i = 0; i < kCount; ++i)
      omprr_sum_add(&reduced, terms[kCount - 1 - i]);
#pragma omp target teams distribute parallel for num_teams(teams) \
    thread_limit(teams * 16) map(shared)
    for (int i = 0; i < kCount; ++i) omprr_sum_atomic_add(&shared, terms[i]);
#pragma omp target map(from : value)
    value = omprr_sum_value(&shared);
    wrong |= memcmp(&reduced, &expected, sizeof(expected)) != 0 ||
             memcmp(&shared, &expected, sizeof(expected)) != 0 ||
             value != omprr_sum_value(&expected);
  }
  printf("%a\n", omprr_sum_value(&expected));
  return wrong;
}
