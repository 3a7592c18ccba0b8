// Sod's shock tube: Euler's equations in one dimension, with Rusanov's flux.

#include <math.h>

#include "corpus/check.h"

enum { kCells = 24, kSteps = 4 };
enum { kMass, kMomentum, kEnergy, kFields };
static const double kGamma = 1.4, kStepOverWidth = 0.3;

// Gives the flux of one cell, and returns the speed of its fastest wave.
static double cell_flux(const double* cell, double* flux) {
  const double velocity = cell[kMomentum] / cell[kMass];
  const double pressure =
      (kGamma - 1) * (cell[kEnergy] - cell[kMomentum] * velocity / 2);
  flux[kMass] = cell[kMomentum];
  flux[kMomentum] = cell[kMomentum] * velocity + pressure;
  flux[kEnergy] = (cell[kEnergy] + pressure) * velocity;
  return fabs(velocity) + sqrt(kGamma * pressure / cell[kMass]);
}

static void face_fluxes(const double* cells, double* faces) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i <= kCells; ++i) {
    const double* left = &cells[kFields * (i > 0 ? i - 1 : i)];
    const double* right = &cells[kFields * (i < kCells ? i : i - 1)];
    double from_left[kFields], from_right[kFields];
    const double speed =
        fmax(cell_flux(left, from_left), cell_flux(right, from_right));
    for (int k = 0; k < kFields; ++k) {
      faces[kFields * i + k] =
          (from_left[k] + from_right[k] - speed * (right[k] - left[k])) / 2;
    }
  }
}

static void advance(double* cells, const double* faces) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCells * kFields; ++i)
    cells[i] -= kStepOverWidth * (faces[i + kFields] - faces[i]);
}

static double total(const double* cells, int field) {
  double sum = 0;
  for (int i = 0; i < kCells; ++i) sum += cells[kFields * i + field];
  return sum;
}

int main(void) {
  static double cells[kCells * kFields], faces[(kCells + 1) * kFields];
  for (int i = 0; i < kCells; ++i) {
    cells[kFields * i + kMass] = i < kCells / 2 ? 1 : 0.125;
    cells[kFields * i + kEnergy] = (i < kCells / 2 ? 1 : 0.1) / (kGamma - 1);
  }
  const double mass = total(cells, kMass), energy = total(cells, kEnergy);
#pragma omp target data map(cells) map(to : faces)
  for (int step = 0; step < kSteps; ++step) {
    face_fluxes(cells, faces);
    advance(cells, faces);
  }
  // No wave has reached an end, so only the two ends' pressures act on the gas.
  CHECK(fabs(total(cells, kMass) - mass) < 1e-12);
  CHECK(fabs(total(cells, kEnergy) - energy) < 1e-12);
  CHECK(fabs(total(cells, kMomentum) - kSteps * kStepOverWidth * 0.9) < 1e-12);
  CHECK(cells[kFields * (kCells / 2) + kMass] > 0.25);
  return 0;
}
