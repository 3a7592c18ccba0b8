// Softened gravity between every pair of bodies, by symplectic Euler steps.

#include <math.h>

#include "corpus/check.h"

enum { kBodies = 12, kSteps = 3 };
static const double kTimeStep = 0.01, kSoftening = 0.05;

struct Body {
  double position[3];
  double velocity[3];
  double mass;
};

// One thread sums all the forces on a body, so their order is fixed.
static void kick(struct Body* bodies) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kBodies; ++i) {
    for (int j = 0; j < kBodies; ++j) {
      double offset[3], square = kSoftening;
      for (int k = 0; k < 3; ++k) {
        offset[k] = bodies[j].position[k] - bodies[i].position[k];
        square += offset[k] * offset[k];
      }
      const double pull = kTimeStep * bodies[j].mass / (square * sqrt(square));
      for (int k = 0; k < 3; ++k) bodies[i].velocity[k] += pull * offset[k];
    }
  }
}

static void drift(struct Body* bodies) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kBodies; ++i) {
    for (int k = 0; k < 3; ++k)
      bodies[i].position[k] += kTimeStep * bodies[i].velocity[k];
  }
}

int main(void) {
  static struct Body bodies[kBodies];
  for (int i = 0; i < kBodies; ++i) {
    bodies[i] = (struct Body){.position = {i % 3, i % 4 / 3.0, i / 5.0},
                              .mass = 1 + i / 10.0};
  }
#pragma omp target data map(bodies)
  for (int step = 0; step < kSteps; ++step) {
    kick(bodies);
    drift(bodies);
  }
  // The corner body falls inwards, and the momentum stays zero.
  for (int k = 0; k < 3; ++k) {
    CHECK(bodies[0].position[k] > 0);
    double momentum = 0;
    for (int i = 0; i < kBodies; ++i)
      momentum += bodies[i].mass * bodies[i].velocity[k];
    CHECK(fabs(momentum) < 1e-13);
  }
  return 0;
}
