// Variables of every shape, for `omprr dump`. Each function is one launch.
#include <omp.h>

#include <complex>
#include <cstdint>
#include <cstdlib>

struct Body {
  char tag;
  double position[3];
  bool moving;
  struct Spin {
    int16_t axis;
    float rate;
  } spin;
};

struct Base {
  int64_t id;
  char shadowed;
};

struct Odd : Base {
  char shadowed;
  unsigned flag : 3;
  union {
    int whole;
    float real;
  } either;
  std::complex<double> wave;
  long double wide;
};

struct Holder {
  int before;
  int count;
  float* data;
  int after;
};

struct Node {
  Node* next;
  int value;
};

#pragma omp declare target
int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
#pragma omp end declare target

// Spans several chunks, and ends inside one.
constexpr int kLong = 50'001;

static void numbers() {
  double* ramp = new double[kLong];
  for (int i = 0; i < kLong; ++i) ramp[i] = i;
  double* tail = ramp + 10'000;
  float scale = 2.5f;
  short shift = -3;
  int total = 0;
  int seeds[2] = {7, 8};
#pragma omp target map(ramp[0 : kLong], total) firstprivate(seeds)
  {
    for (int i = 0; i < kLong; ++i) ramp[i] *= scale;
    total = shift + seeds[1] + tail[0];
    table[1][2] = 60;
  }
}

static void shapes() {
  int grid[4][5];
  int rows[6][5];
  int flat[100];
  for (int i = 0; i < 20; ++i) grid[i / 5][i % 5] = i;
  for (int i = 0; i < 30; ++i) rows[i / 5][i % 5] = i;
  for (int i = 0; i < 100; ++i) flat[i] = i;
#pragma omp target map(grid, rows[2 : 3][0 : 5], flat[40 : 8])
  grid[3][4] = rows[2][0] + flat[40];
}

static void structs() {
  Body bodies[2] = {{'a', {1, 2, 3}, false, {4, 0.5f}},
                    {'b', {5, 6, 7}, false, {-8, 1.5f}}};
  Odd odd = {{11, 'x'}, 'y', 5, {9}, {1, -2}, 0.25L};
  float data[3] = {1, 2, 3};
  Holder holder = {1, 3, data, 2};
#pragma omp target map(bodies, odd, holder.count, holder.data[0 : 3])
  {
    bodies[1].moving = true;
    odd.id += holder.count;
    holder.data[2] = 30;
  }
}

static void list() {
  Node* head = nullptr;
  for (int value = 1; value <= 3; ++value) {
    Node* node = static_cast<Node*>(omp_target_alloc(sizeof(Node), 0));
#pragma omp target is_device_ptr(node, head)
    *node = {head, value};
    head = node;
  }
#pragma omp target is_device_ptr(head)
  head->value += head->next->next->value;
}

int main() {
  numbers();
  shapes();
  structs();
  list();
  int last = 41;
#pragma omp target map(last)
  if (++last > 0) abort();
}
