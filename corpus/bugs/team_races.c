// Missing barriers within a team.

enum { kTeams = 3, kWidth = 128 };

static void reverse_through_a_tile(void) {
  static int out[kTeams][kWidth];
#pragma omp target teams distribute thread_limit(kWidth) map(out)
  for (int team = 0; team < kTeams; ++team) {
    int tile[kWidth];
#pragma omp parallel
    {
#pragma omp for nowait
      for (int i = 0; i < kWidth; ++i) tile[i] = i + 1;  // error: race
#ifdef FIXED
#pragma omp barrier
#endif
#pragma omp for
      for (int i = 0; i < kWidth; ++i) out[team][i] = tile[kWidth - 1 - i];
    }
  }
}

static void read_what_the_master_wrote(void) {
  int scale[1] = {0};
  static int out[kWidth];
#pragma omp target parallel num_threads(kWidth) map(scale, out)
  {
#pragma omp masked
    scale[0] = 3;  // error: race scale[0]
#ifdef FIXED
#pragma omp barrier
#endif
#pragma omp for
    for (int i = 0; i < kWidth; ++i) out[i] = scale[0] * i;
  }
}

// This is right, though tasks make OpenMP's runtime race on its own state.
static void tasks(void) {
  int count = 0;
#pragma omp target parallel map(count)
#pragma omp single
#pragma omp taskloop shared(count)
  for (int i = 0; i < kWidth; ++i) {
#pragma omp atomic
    ++count;
  }
}

int main(void) {
  tasks();
  reverse_through_a_tile();
  read_what_the_master_wrote();
}
