#pragma omp declare target
double Weigh(double x, double y) {
  return x * y + 0.1;  // cause: contraction
}
#pragma omp end declare target
