// Each way in which device memory gets its contents, or does not. The first
// argument chooses some.
#include <omp.h>
#include <string.h>

#pragma omp begin declare target
double settings[16];
double untouched = 2;
double* attached;
#pragma omp end declare target

static void copies_to_globals(void) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  double values[2] = {0};
#pragma omp target update to(settings[1 : 2])
#pragma omp target update to(settings[3 : 1])
#pragma omp target update from(untouched)
  void* on_device = omp_get_mapped_ptr(settings, device);
  omp_target_memcpy(on_device, values, 8, 48, 0, device, host);
  omp_target_memcpy(on_device, on_device, 8, 64, 0, device, device);
  attached = values;
#pragma omp target enter data map(to : attached[ : 2])
#pragma omp target enter data map(always, to : settings[12 : 1])
#pragma omp target
  settings[15] = untouched + attached[0];
}

struct Field {
  double* values;
  long count;
};

static void allocates(void) {
  double output[8];
  double input[8] = {0};
  double updated[8] = {0};
  double values[8];
  double later[8];
  double last[8];
  struct Field field = {values, 8};
  double* plain = omp_target_alloc(64, omp_get_default_device());
#pragma omp target enter data map(alloc : output, updated, later, last) \
    map(to : input)
#pragma omp target enter data map(alloc : field, field.values[ : 8])
#pragma omp target update to(updated[2 : 1])
#pragma omp target is_device_ptr(plain)
  output[0] = plain[0] = field.values[0] = input[0] + updated[2];
#pragma omp target
  later[0] = output[0];
  // The fourth is not captured.
  for (int i = 0; i < 4; ++i) {
#pragma omp target
    output[i] = 1;
  }
#pragma omp target
  last[0] = 1;
}

static void counts_from_one(void) {
  double* p = (double*)omp_target_alloc(512, omp_get_default_device()) - 1;
#pragma omp target is_device_ptr(p)
  p[1] = 1;
}

static void passes_firstprivate(void) {
  double* p = omp_target_alloc(8, omp_get_default_device());
#pragma omp target firstprivate(p)
  *p = 1;
}

int main(int argc, char** argv) {
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) return function(), 0
  MODE(copies_to_globals);
  MODE(allocates);
  MODE(counts_from_one);
  MODE(passes_firstprivate);
  return 2;
}
