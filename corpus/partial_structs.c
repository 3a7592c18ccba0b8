// Some members of a struct, which the runtime pads to keep their alignment.

#include "corpus/check.h"

struct Record {
  double skipped[3000];
  int also_skipped;
  int count;
  double values[8];
  double tail[100];
};

int main(void) {
  static struct Record record = {.count = 8};
#pragma omp target map(to : record.count) map(from : record.values[0 : 8])
  for (int i = 0; i < record.count; ++i) record.values[i] = i + 0.5;
  CHECK(record.values[7] == 7.5);

  struct Record* pointer = &record;
#pragma omp target map(pointer->tail[40 : 2])
  pointer->tail[41] = 2;
  CHECK(record.tail[40] == 0 && record.tail[41] == 2);
  return 0;
}
