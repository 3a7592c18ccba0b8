// Stores each kind of pointer. The argument says which of them, from 1, leads
// elsewhere. pointers-0.1.0.omprr has these line numbers, so keep them.
#include <omp.h>
#include <stdlib.h>

#pragma omp begin declare target
long first_global, second_global;
static int twice(int x) { return 2 * x; }
static int thrice(int x) { return 3 * x; }
#pragma omp end declare target

struct Section {
  long* values;
};

static long a[64], b[64];

int main(int argc, char** argv) {
  const int other = argc > 1 ? atoi(argv[1]) : 0;
  long* to_array;
  long* to_global;
  const char* to_text;
  int (*to_function)(int);
  struct Section section = {b};
#pragma omp target data map(a, b)
  {
#pragma omp target map(from : to_array, to_global, to_text)
    {
      to_array = other == 1 ? &b[3] : &a[3];
      to_global = other == 2 ? &second_global : &first_global;
      to_text = other == 3 ? "no" : "yes";
    }
    long* literal =
        omp_get_mapped_ptr(other == 4 ? b : a, omp_get_default_device());
#pragma omp target is_device_ptr(literal)
    literal[1] = 0;
#pragma omp target map(to : section, section.values[32 : 8])
    section.values[32] = 7;
  }
#pragma omp target map(from : to_function)
  to_function = other == 5 ? thrice : twice;
  return 0;
}
