// A shared library with kernels and device state of its own.
#pragma omp declare target
int library_calls;
#pragma omp end declare target

int library_scale(int x) {
#pragma omp target map(x)
  x = 10 * x + ++library_calls;
  return x;
}

// The device address of a variable in this library's image.
int* library_counter(void) {
  int* address = 0;
#pragma omp target map(from : address)
  address = &library_calls;
  return address;
}

// Runs before the constructors of any preloaded library.
__attribute__((constructor)) static void warm_up(void) { library_scale(0); }
