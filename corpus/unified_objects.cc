// Host objects under unified shared memory: on the heap, the stack, in globals
// and in a mapping of the program's own.

#include <sys/mman.h>

#include <memory>
#include <vector>

#include "corpus/check.h"

#pragma omp requires unified_shared_memory

enum { kSize = 40 };

struct Cell {
  Cell* next;
  double* weights;
  long value;
};

double scale[4] = {1, 2, 3, 4};

static void Vectors() {
  std::vector<float> places(kSize, 1), paces(kSize, 2);
  float* place = places.data();
  const float* middle = paces.data() + kSize / 2;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) place[i] += middle[i - kSize / 2] * i;
  CHECK(places[10] == 21);

  std::vector<std::vector<int>> rows(3, std::vector<int>(5, 7));
#pragma omp target map(rows)
  for (std::vector<int>& row : rows) row[4] += row[0];
  CHECK(rows[2][4] == 14);
}

static void Graph() {
  std::vector<double> weights(kSize, 3);
  std::vector<std::unique_ptr<Cell>> cells;
  for (long i = 0; i < 5; ++i)
    cells.push_back(std::make_unique<Cell>(
        Cell{i == 0 ? nullptr : cells.back().get(), &weights[i], i}));
  Cell* head = cells.back().get();
  long total = 0;
#pragma omp target map(total)
  for (Cell* cell = head; cell != nullptr; cell = cell->next) {
    total += cell->value;
    *cell->weights += scale[cell->value % 4];
  }
  CHECK(total == 10 && weights[3] == 7);
}

static void StackAndMapping() {
  int counts[kSize] = {};
  int* count = counts;
  auto* pages = static_cast<int*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  CHECK(pages != MAP_FAILED);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) {
    count[i] = i + 1;
    pages[50 * i] = 3 * i;
  }
  CHECK(counts[kSize - 1] == kSize && pages[1950] == 117);
  munmap(pages, 8192);
}

int main() {
  Vectors();
  Graph();
  StackAndMapping();
  return 0;
}
