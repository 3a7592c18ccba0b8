// The host changes a value after its last copy.

enum { kSize = 64 };

#pragma omp declare target
double drag;
#pragma omp end declare target

static double u[kSize];

static void global_is_present_already(void) {
  drag = 0.25;
#ifdef FIXED
#pragma omp target update to(drag)
#endif
#pragma omp target teams distribute parallel for map(u) map(to : drag)
  for (int i = 0; i < kSize; ++i)
    u[i] += 1 - drag;  // error: stale_on_device drag
}

static void boundary_set_on_the_host(void) {
  static double edge[kSize];
#pragma omp target data map(to : edge)
  {
    edge[9] = 2;
#ifdef FIXED
#pragma omp target update to(edge[9 : 1])
#endif
#pragma omp target teams distribute parallel for map(u)
    for (int i = 0; i < kSize; ++i)
      u[i] += edge[i] + 1;  // error: stale_on_device edge[9]
  }
}

// This is right: the kernel does not read the half that the host works on.
static void halves(void) {
  static double w[2 * kSize];
#pragma omp target data map(to : w)
  {
    w[kSize + 3] = 5;
#pragma omp target teams distribute parallel for map(u)
    for (int i = 0; i < kSize; ++i) u[i] += w[i] + 1;
  }
}

int main(void) {
  global_is_present_already();
  boundary_set_on_the_host();
  halves();
}
