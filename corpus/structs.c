// An array of structs with members of several types.

#include "corpus/check.h"

enum { kCount = 500 };

struct Particle {
  double position[3];
  float mass;
  short kind;
  char flags[2];
};

int main(void) {
  static struct Particle particles[kCount];
  const struct {
    double shift[3];
  } frame = {{1, 2, 3}};
  for (int i = 0; i < kCount; ++i) particles[i].kind = (short)i;
#pragma omp target teams distribute parallel for map(particles) map(to : frame)
  for (int i = 0; i < kCount; ++i) {
    for (int axis = 0; axis < 3; ++axis)
      particles[i].position[axis] = particles[i].kind * frame.shift[axis];
    particles[i].mass = 0.5f * i;
    particles[i].flags[1] = (char)(i % 2);
  }
  for (int i = 0; i < kCount; ++i) {
    CHECK(particles[i].position[2] == 3 * i && particles[i].mass == 0.5f * i);
    CHECK(particles[i].flags[0] == 0 && particles[i].flags[1] == i % 2);
  }
  return 0;
}
