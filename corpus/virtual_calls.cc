// Objects that one kernel constructs and another calls through their vtables.

#include <omp.h>

#include <new>

#include "corpus/check.h"

#pragma omp declare target
class Shape {
 public:
  virtual int Area() const { return 0; }
};

class Square : public Shape {
 public:
  explicit Square(int side) : side_(side) {}
  int Area() const override { return side_ * side_; }

 private:
  long side_;
};

class Strip : public Shape {
 public:
  explicit Strip(int length) : length_(length) {}
  int Area() const override { return 2 * length_; }

 private:
  long length_;
};
#pragma omp end declare target

int main() {
  constexpr int kCount = 8;
  const int device = omp_get_default_device();
  char* arena =
      static_cast<char*>(omp_target_alloc(kCount * sizeof(Square), device));
  Shape* shapes[kCount];
  int areas[kCount];
#pragma omp target data map(alloc : shapes)
  {
#pragma omp target is_device_ptr(arena)
    for (int i = 0; i < kCount; ++i) {
      char* place = arena + i * sizeof(Square);
      if (i % 2 == 0) {
        shapes[i] = new (place) Square(i);
      } else {
        shapes[i] = new (place) Strip(i);
      }
    }
#pragma omp target teams distribute parallel for map(from : areas)
    for (int i = 0; i < kCount; ++i) areas[i] = shapes[i]->Area();
  }
  for (int i = 0; i < kCount; ++i)
    CHECK(areas[i] == (i % 2 == 0 ? i * i : 2 * i));
  omp_target_free(arena, device);
  return 0;
}
