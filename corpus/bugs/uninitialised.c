// Reads of device memory that nothing has written.

enum { kSize = 64 };

#ifdef FIXED
#define IN(wrong) to
#define IN_OUT(wrong) tofrom
#else
#define IN(wrong) wrong
#define IN_OUT(wrong) wrong
#endif

static void allocated_only(void) {
  static double bias[kSize];
  static double y[kSize];
#pragma omp target teams distribute parallel for map(IN(alloc) : bias) map(y)
  for (int i = 0; i < kSize; ++i)
    y[i] = bias[i] + 1;  // error: uninitialised_read bias[0]
}

static void from_for_tofrom(void) {
  static int sum[16][2];
#pragma omp target teams distribute parallel for map(IN_OUT(from) : sum)
  for (int i = 0; i < 16; ++i)
    sum[i][1] = sum[i][0] + i;  // error: uninitialised_read sum[0][0]
}

// A copy fills the first part, and an earlier launch the second.
static void gap_between_two_fills(void) {
  static float u[kSize];
  static float v[kSize];
#ifdef FIXED
  const int first = 40;
#else
  const int first = 41;
#endif
#pragma omp target data map(alloc : u) map(v)
  {
#pragma omp target update to(u[0 : 40])
#pragma omp target teams distribute parallel for
    for (int i = first; i < kSize; ++i) u[i] = (float)i;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i)
      v[i] = u[i] + 1;  // error: uninitialised_read u[40]
  }
}

struct particle {
  char kind;
  double mass;
  int charge;
};

// Copying the padding is no mistake, but using a member is.
static void one_member_left_out(void) {
  static struct particle made[kSize];
  static struct particle copy[kSize];
  static int q[kSize];
#pragma omp target data map(alloc : made, copy) map(q)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) {
      made[i].kind = 'e';
      made[i].mass = i;
      made[i].charge = -1;
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) {
#ifdef FIXED
      copy[i] = made[i];
#else
      copy[i].mass = made[i].mass;
#endif
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i)
      q[i] = copy[i].charge;  // error: uninitialised_read copy[0].charge
  }
}

// A NaN and most other values all take the same branch.
static void only_tested(void) {
  static double mask[kSize];
  static int sign[kSize];
#pragma omp target teams distribute parallel for map(IN(alloc) : mask) map(sign)
  for (int i = 0; i < kSize; ++i)
    sign[i] = mask[i] > 0 ? 1 : 2;  // error: uninitialised_read mask[0]
}

static void last_byte(void) {
  static char text[10];
  int code = 0;
#pragma omp target map(IN_OUT(from) : text) map(code)
  {
    text[0] = 'a';
    code = text[9] + 1;  // error: uninitialised_read text[9]
  }
}

int main(void) {
  allocated_only();
  from_for_tofrom();
  gap_between_two_fills();
  one_member_left_out();
  only_tested();
  last_byte();
}
