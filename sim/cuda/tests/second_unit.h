#ifndef OMPRR_SIM_CUDA_TESTS_SECOND_UNIT_H_
#define OMPRR_SIM_CUDA_TESTS_SECOND_UNIT_H_

// What features.cc takes from a second translation unit.
#pragma omp begin declare target
struct Triple {
  char small;
  double middle;
  int rest[3];
};

extern "C" {
extern int* third_prime;
extern int (*operations[2])(int);
extern int constructed;
int NextTicket();
Triple Rotate(const Triple& triple, int by);
}
#pragma omp end declare target

#endif  // OMPRR_SIM_CUDA_TESTS_SECOND_UNIT_H_
