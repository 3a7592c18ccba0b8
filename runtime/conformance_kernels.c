// The kernels that the conformance suite launches. The program is never run.
#include <math.h>
#include <omp.h>

#pragma omp declare target
long exported = 41;
#pragma omp end declare target

void empty(void) {
#pragma omp target
  {
  }
}

void ramp(int* out, int count, int slope) {
#pragma omp target teams distribute parallel for is_device_ptr(out)
  for (int i = 0; i < count; ++i) out[i] = i * slope;
}

// More than any calling convention passes in registers.
void many(long* out, long a, long b, long c, long d, long e, long f, long g,
          long h) {
#pragma omp target is_device_ptr(out)
  {
    long* at = out;
    *at++ = a, *at++ = b, *at++ = c, *at++ = d, *at++ = e, *at++ = f, *at++ = g,
    *at = h;
  }
}

void count_threads(int* out) {
#pragma omp target teams distribute parallel for is_device_ptr(out)
  for (int i = 0; i < 1; ++i) *out = omp_get_num_threads();
}

void bump(void) {
#pragma omp target
  ++exported;
}

void sum(long total) {
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < 1000; ++i) total += i;
}

void read_byte(char* at) {
#pragma omp target is_device_ptr(at)
  exported = *at;
}

void exponential(float* x) {
#pragma omp target is_device_ptr(x)
  *x = exp2f(*x);
}

int main(void) { return 1; }
