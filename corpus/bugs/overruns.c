// Accesses outside what was mapped.

enum { kSize = 100 };

#ifdef FIXED
enum { kOver = 0 };
#else
enum { kOver = 1 };
#endif

#pragma omp declare target
double table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
double left[4] = {1, 2, 3, 4};
double right[4] = {5, 6, 7, 8};
#pragma omp end declare target

static double x[2 * kSize];
static double y[2 * kSize];

static void read_past_the_end(int size) {
#pragma omp target teams distribute parallel for map(x[0 : size], y[0 : size])
  for (int i = 0; i < size; ++i)
    y[i] = x[i + kOver] + 1;  // error: out_of_bounds x[100]
}

static void read_before_a_section(int size) {
#pragma omp target teams distribute parallel for map(x[8 : size], y[8 : size])
  for (int i = 8; i < 8 + size; ++i)
    y[i] = x[i - kOver] + 2;  // error: out_of_bounds x[7]
}

// Five floats leave room in the CPU's allocation, so the recording survives.
static void write_past_the_end(int size) {
  static float z[8];
#pragma omp target teams distribute parallel for map(z[0 : size])
  for (int i = 0; i < size + kOver; ++i) z[i] = 3;  // error: out_of_bounds z[5]
}

static void read_past_a_global(int size) {
#pragma omp target teams distribute parallel for map(y[0 : size])
  for (int i = 0; i < size; ++i)
    y[i] = table[i + kOver] + 4;  // error: out_of_bounds table[8]
}

// On AMD's GPUs and on the CPU, the two lie side by side.
static void read_into_the_next_global(int size) {
#pragma omp target teams distribute parallel for map(y[0 : size])
  for (int i = 0; i < size; ++i) {
    const double a = left[i + kOver];  // error: out_of_bounds left[4]
    y[i] = a * right[i];
  }
}

// Another array may well lie there.
static void read_far_away(int size) {
#pragma omp target teams distribute parallel for map(x[0 : size], y[0 : size])
  for (int i = 0; i < size; ++i)
    y[i] = x[i + kOver * 600] + 5;  // error: out_of_bounds x[600]
}

int main(int argc, char** argv) {
  (void)argv;
  read_past_the_end(kSize * argc);
  read_before_a_section(kSize * argc);
  write_past_the_end(5 * argc);
  read_past_a_global(8 * argc);
  read_into_the_next_global(4 * argc);
  read_far_away(kSize * argc);
}
