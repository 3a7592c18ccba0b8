// Links the recorder, and asks for one time step out of many.
#include <omprr.h>
#include <stdio.h>

int main(void) {
  long state = 0;
  omprr_stop_capture();
  omprr_begin_region("solve");
  for (int step = 0; step < 1200; ++step) {
    if (step == 1000) {
      omprr_start_capture();
      omprr_begin_region("step <1000>\n");
    }
#pragma omp target map(state)
    state += step;
    if (step == 1000) {
      omprr_end_region();
      omprr_stop_capture();
    }
  }
  omprr_end_region();
  omprr_end_region();  // One too many does no harm.
  printf("%ld, %s\n", state,
         omprr_is_recording() ? "recorded" : "not recorded");
  return 0;
}
