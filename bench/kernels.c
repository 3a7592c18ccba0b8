// Launches 30 kernels once each, or 300 with -DMANY.

#define KERNEL                                                                 \
  _Pragma(                                                                     \
      "omp target teams distribute parallel for map(tofrom : x)") for (int i = \
                                                                           0;  \
                                                                       i <     \
                                                                       256;    \
                                                                       ++i)    \
      x[i] = 0.5 * x[i] + i;
#define TEN(k) k k k k k k k k k k

int main(void) {
  double x[256] = {0};
#ifdef MANY
  TEN(TEN(KERNEL KERNEL KERNEL))
#else
  TEN(KERNEL KERNEL KERNEL)
#endif
  return !(x[1] > 0);
}
