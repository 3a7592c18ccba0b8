// Kernels on the host's memory, one for each argument. With EDITED, each gives
// another result.

#include <string_view>
#include <thread>
#include <vector>

#include "corpus/check.h"

#ifndef PLAIN
#pragma omp requires unified_shared_memory
#endif

#ifdef EDITED
enum { kStep = 2 };
#else
enum { kStep = 1 };
#endif
constexpr int kSize = 100;

static void Fill(double* values) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) values[i] = i + kStep;
  CHECK(values[7] == 7 + kStep);
}

static void Heap() {
  std::vector<char> unrelated(64 << 20);
  for (size_t i = 0; i < unrelated.size(); i += 64)
    unrelated[i] = static_cast<char>(rand());
  auto* values = static_cast<double*>(malloc(kSize * sizeof(double)));
  Fill(values);
  free(values);
}

static void Stack() {
  double values[kSize];
  Fill(values);
}

#pragma omp declare target
long declared[4];
#pragma omp end declare target

static void Declared() {
#pragma omp target
  declared[1] += kStep;
  CHECK(declared[1] == kStep);
}

static void Global() {
  static double table[kSize];
  Fill(table);
}

#pragma omp declare target
// In a replay, nobody would answer.
static bool HasCompany() {
#if defined(__NVPTX__) || defined(__AMDGPU__)
  return false;
#else
  return getenv("HAS_COMPANY") != nullptr;
#endif
}

struct Shape {
  virtual long Corners() const { return 0; }
};

struct Square final : Shape {
  long Corners() const override { return 3 + kStep; }
};
#pragma omp end declare target

static void Virtual() {
  std::vector<Square> squares(2);
  const Shape* shape = &squares[1];
  long corners = 0;
#pragma omp target map(corners)
  {
    const Square own;
    const Shape* volatile other = &own;
    corners = shape->Corners() + other->Corners();
  }
  CHECK(corners == 6 + 2 * kStep);
}

// The image has no vtable of this class, yet the kernel needs the base's
// offset.
static void VirtualBase() {
  struct Base {
    long value = 0;
  };
  struct Derived : virtual Base {};
  std::vector<Derived> objects(1);
  Derived* object = objects.data();
#pragma omp target
  object->value += kStep;
  CHECK(object->value == kStep);
}

// Another thread writes to the kernel's object while the kernel runs.
static void Interference() {
  struct Shared {
    int has_started, has_written;
    long result;
  };
  auto* shared = new Shared{};
  std::thread other([&] {
    while (__atomic_load_n(&shared->has_started, __ATOMIC_RELAXED) == 0) {
    }
    __atomic_store_n(&shared->has_written, 1, __ATOMIC_RELAXED);
  });
#pragma omp target
  {
    __atomic_store_n(&shared->has_started, 1, __ATOMIC_RELAXED);
    while (HasCompany() &&
           __atomic_load_n(&shared->has_written, __ATOMIC_RELAXED) == 0) {
    }
    shared->result = kStep;
  }
  other.join();
  delete shared;
}

// The kernel uses more of a stack array than its clause names.
static void Section() {
  long values[kSize] = {};
#pragma omp target map(values[0 : kSize / 2])
  for (int i = 0; i < kSize; ++i) values[i] = i + kStep;
  CHECK(values[kSize - 1] > 0);
}

int main(int argc, char** argv) {
  const std::string_view mode = argv[argc - 1];
  if (mode == "heap") Heap();
  if (mode == "stack") Stack();
  if (mode == "global") Global();
  if (mode == "declared") Declared();
  if (mode == "virtual") Virtual();
  if (mode == "base") VirtualBase();
  if (mode == "section") Section();
  if (mode == "interference") Interference();
  return 0;
}
