// A library whose device state has no entries of its own, and is not zero.
#include <omp.h>

#pragma omp begin declare target
#if defined(RELOCATED)
static int Next(int which) {
  static int states[2] = {0, 41};
  static int* pointers[2] = {&states[0], &states[1]};
  pointers[which - 1] = nullptr;
  return ++*pointers[which];
}
#elif defined(CONSTRUCTED)
static volatile int seed = 40;
static int state = seed + 1;
static int Next(int step) { return state += step; }
#else
static int Next(int step) {
  static int state = 41;
  return state += step;
}
#endif
#pragma omp end declare target

extern "C" int answer(int one) {
  const int device = omp_get_default_device();
  auto* on_device = static_cast<int*>(omp_target_alloc(sizeof(int), device));
#pragma omp target is_device_ptr(on_device)
  *on_device = Next(one);
  int result = 0;
  omp_target_memcpy(&result, on_device, sizeof(int), 0, 0,
                    omp_get_initial_device(), device);
  return result;
}
