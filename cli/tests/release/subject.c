// Gives most JSON keys a value: it has a label, floating-point outputs, a loop
// with clauses, an approximate instruction on GPUs, and on request a caveat or
// a fatal signal. Built with EDITED, it computes something else.
#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <string.h>

#ifdef EDITED
#define SCALE 3
#else
#define SCALE 2
#endif

enum { kCount = 64 };

static void Scale(float* x) {
#pragma omp target teams distribute parallel for map(x[ : kCount]) \
    num_teams(2) thread_limit(32)
  for (int i = 0; i < kCount; ++i) x[i] = SCALE * expf(-x[i]);
}

static void ReadHostMemory(void) {
  int hidden = 7;
  int* unmapped = &hidden;
  int seen = 0;
#pragma omp target map(seen) firstprivate(unmapped)
  seen = *unmapped;
}

int main(int argc, char** argv) {
  const char* request = argc > 1 ? argv[1] : "";
  void (*begin_region)(const char*) = (void (*)(const char*))dlsym(
      dlopen(NULL, RTLD_LAZY), "omprr_begin_region");
  if (begin_region != NULL) begin_region("steps");
  float x[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = (float)i / kCount;
  Scale(x);
  Scale(x);
  if (strcmp(request, "caveat") == 0) ReadHostMemory();
  if (strcmp(request, "signal") == 0) raise(SIGTERM);
  return strcmp(request, "fail") == 0 ? 7 : 0;
}
