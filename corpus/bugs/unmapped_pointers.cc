// Pointers that still lead to the host.
#include <vector>

namespace {

constexpr int kSize = 50;

void NoClause() {
  const std::vector<float> gains(kSize, 2);
  const float* gain = gains.data();
  float level[kSize] = {};
#ifdef FIXED
#pragma omp target enter data map(to : gain[0 : kSize])
#endif
#pragma omp target teams distribute parallel for map(level)
  for (int i = 0; i < kSize; ++i)
    level[i] = gain[i];  // error: unmapped_pointer gain
#pragma omp target exit data map(release : gain[0 : kSize])
}

struct Shape {
  int rows;
  long* steps;
};

struct Grid {
  Shape shape;
  double* cells;
};

// The loads are the same in each iteration, so they leave the loop.
void NestedMember() {
  std::vector<long> steps = {4, 1};
  std::vector<double> cells(16);
  Grid g = {{4, steps.data()}, cells.data()};
#ifdef FIXED
#pragma omp target data map(g, g.cells[0 : 16], g.shape.steps[0 : 2])
#else
#pragma omp target data map(g, g.cells[0 : 16])
#endif
#pragma omp target teams distribute parallel for
  for (int r = 0; r < 4; ++r)
    g.cells[r * g.shape.steps[0]] = 1;  // error: unmapped_pointer g.shape.steps
}

}  // namespace

int main() {
  NoClause();
  NestedMember();
}
