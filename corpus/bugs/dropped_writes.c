// Results that never reach the host.

enum { kSize = 32 };

static void mapped_to(void) {
  int a[kSize] = {0};
#ifdef FIXED
#pragma omp target teams distribute parallel for map(tofrom : a)
#else
#pragma omp target teams distribute parallel for map(to : a)
#endif
  for (int i = 0; i < kSize; ++i) a[i] += 4;  // warning: never_copied_back a[0]
}

static void half_updated(void) {
  double h[kSize] = {0};
#pragma omp target enter data map(to : h)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) h[i] = 2;  // warning: never_copied_back h[16]
#pragma omp target update from(h[0 : 16])
#ifdef FIXED
#pragma omp target update from(h[16 : 16])
#endif
#pragma omp target exit data map(delete : h)
}

// The last step changes nothing.
static void converged(void) {
  double e[kSize] = {0};
#pragma omp target data map(to : e)
  {
    for (int step = 0; step < 2; ++step) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < kSize; ++i)
        e[i] = i + 1;  // warning: never_copied_back e[0]
    }
#ifdef FIXED
#pragma omp target update from(e)
#endif
  }
}

// This is right: a later launch reads the work array.
static void work_array(void) {
  int work[kSize] = {0};
  int out[kSize] = {0};
#pragma omp target data map(to : work) map(out)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) work[i] = i + 1;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) out[i] = work[kSize - 1 - i];
  }
}

int main(void) {
  mapped_to();
  half_updated();
  converged();
  work_array();
}
