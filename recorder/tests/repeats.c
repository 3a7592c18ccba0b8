// One kernel, launched in runs of three that each differ from the last in one
// way.

#include <omp.h>
#include <omprr.h>

static void three_times(int trips, int teams, int device) {
  for (int launch = 0; launch < 3; ++launch) {
#pragma omp target teams distribute num_teams(teams) device(device)
    for (int i = 0; i < trips; ++i) {
    }
  }
}

int main(void) {
  three_times(5, 1, 0);
  three_times(6, 1, 0);
  three_times(6, 2, 0);
  three_times(6, 2, 1);
  omprr_begin_region("inside");
  three_times(6, 2, 1);
  omprr_end_region();
  three_times(6, 2, 1);
  omprr_start_capture();
  three_times(6, 2, 1);
  return 0;
}
