// Each kernel writes to the host's memory through a pointer that reaches it in
// another way. Only the CPU device can run them.
#include <cstdlib>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

struct Holder {
  long count;
  double* values;
};

#pragma omp begin declare target
double* global;
#pragma omp end declare target

static double in_executable[8];

static void WriteThrough(double* y) {
#pragma omp target is_device_ptr(y)
  y[0] = 1;
#pragma omp target
  y[1] = 1;
#pragma omp target firstprivate(y)
  y[2] = 1;
  Holder holder = {8, y};
#pragma omp target map(to : holder)
  holder.values[3] = 1;
#pragma omp target firstprivate(holder)
  holder.values[4] = 1;
  const auto lambda = [y] { y[5] = 1; };
#pragma omp target
  lambda();
  global = y;
#pragma omp target update to(global)
#pragma omp target
  global[6] = 1;
}

int main() {
  double on_stack[8];
  auto* on_heap = static_cast<double*>(std::calloc(8, sizeof(double)));
  WriteThrough(on_heap);
  WriteThrough(in_executable);
  WriteThrough(on_stack);
  std::free(on_heap);
}
