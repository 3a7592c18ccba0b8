// Passes a buffer from one device to another, each with its own globals.

#include <omp.h>

#include "corpus/check.h"

enum { kSize = 200 };

#pragma omp declare target
int visits;
#pragma omp end declare target

int main(void) {
  const int host = omp_get_initial_device();
  const int devices[2] = {omp_get_default_device(),
                          omp_get_default_device() + 1};
  CHECK(devices[1] < omp_get_num_devices());
  int* buffers[2] = {omp_target_alloc(kSize * sizeof(int), devices[0]),
                     omp_target_alloc(kSize * sizeof(int), devices[1])};
  int values[kSize] = {0};
  omp_target_memcpy(buffers[0], values, sizeof(values), 0, 0, devices[0], host);
  for (int step = 0; step < 3; ++step) {
    const int turn = step % 2;
    int* buffer = buffers[turn];
#pragma omp target device(devices[turn]) is_device_ptr(buffer)
    {
      ++visits;
      for (int i = 0; i < kSize; ++i) buffer[i] += visits * i;
    }
    omp_target_memcpy(buffers[1 - turn], buffer, sizeof(values), 0, 0,
                      devices[1 - turn], devices[turn]);
  }
  omp_target_memcpy(values, buffers[1], sizeof(values), 0, 0, host, devices[1]);
  for (int i = 0; i < kSize; ++i) CHECK(values[i] == (1 + 1 + 2) * i);
  return 0;
}
