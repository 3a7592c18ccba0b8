// Passes a buffer from one device to another, each with its own globals.

#include <omp.h>

#include "corpus/check.h"

enum { kSize = 200 };

#pragma omp declare target
int visits;
#pragma omp end declare target

int main(void) {
  CHECK(omp_get_num_devices() >= 2);
  int* buffers[2] = {omp_target_alloc(kSize * sizeof(int), 0),
                     omp_target_alloc(kSize * sizeof(int), 1)};
  int values[kSize] = {0};
  omp_target_memcpy(buffers[0], values, sizeof(values), 0, 0, 0,
                    omp_get_initial_device());
  for (int step = 0; step < 3; ++step) {
    const int device = step % 2;
    int* buffer = buffers[device];
#pragma omp target device(device) is_device_ptr(buffer)
    {
      ++visits;
      for (int i = 0; i < kSize; ++i) buffer[i] += visits * i;
    }
    omp_target_memcpy(buffers[1 - device], buffer, sizeof(values), 0, 0,
                      1 - device, device);
  }
  omp_target_memcpy(values, buffers[1], sizeof(values), 0, 0,
                    omp_get_initial_device(), 1);
  for (int i = 0; i < kSize; ++i) CHECK(values[i] == (1 + 1 + 2) * i);
  return 0;
}
