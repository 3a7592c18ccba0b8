// Its CPU image creates the file "loaded" as soon as anything loads it.

#include <stdio.h>

#pragma omp begin declare target device_type(nohost)
__attribute__((constructor)) static void mark(void) {
  fclose(fopen("loaded", "w"));
}
#pragma omp end declare target

int main(void) {
  int value = 1;
#pragma omp target map(value)
  ++value;
  return value != 2;
}
