#!/usr/bin/env bash
# amdclang is not to be had, so these give Clang's kernels the two variables by
# which its runtime tells their kind.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh

# Usage: record_as MODE BODY [CLAUSES]
record_as() {
  local flags kernel
  read -r -a flags < <(omprr flags --targets host,gfx90a)
  cat >app.c <<END
#include <omp.h>
#ifdef KERNEL
#pragma omp begin declare target
__attribute__((used)) const char mode __asm__(KERNEL "_exec_mode") = $1;
__attribute__((used)) const short size __asm__(KERNEL "_wg_size") = 128;
#pragma omp end declare target
#endif
int main(void) {
  int a[1000] = {0};
#pragma omp target teams distribute parallel for map(a) ${3:-}
  for (int i = 0; i < 1000; ++i) a[i] = $2;
}
END
  clang-19 -O2 "${flags[@]}" app.c -o app
  kernel=$(grep -a -o -m 1 -E '__omp_offloading_[0-9a-f_]+main_l10' app | sed -n 1p)
  clang-19 -O2 "${flags[@]}" -DKERNEL="\"$kernel\"" app.c -o app
  expect_status 0 omprr record -o run.omprr --device host -- ./app
}

replay() { expect_status "$1" omprr replay run.omprr --simulate --device hsa --json; }

test_a_kernel_without_a_loop_gets_a_thread_for_each_iteration() {
  record_as 6 i 'num_teams(2)'
  replay 0
  expect_json '.launches[0].geometry | [.blocks, .threads] == [8, 128]'
}

test_a_cross_team_reduction_or_an_unknown_kind_is_incomplete() {
  local mode
  for mode in 8 9; do
    record_as $mode i
    replay 3
    expect_json '.launches[0] | .verdict == "incomplete" and .reason_code == "unknown_geometry"'
  done
}

test_a_difference_is_not_believed_where_the_geometry_is_a_guess() {
  record_as 2 i
  replay 0
  record_as 2 'omp_is_initial_device() + omp_get_num_threads()'
  replay 3
  expect_json '.launches[0].reason_code == "unknown_geometry"'
  record_as 2 'omp_get_num_threads()' 'num_teams(2) thread_limit(192)'
  replay 1
}

run_tests
