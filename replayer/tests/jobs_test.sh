#!/usr/bin/env bash
# Several jobs give what one gives, in the same order.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh

record() {
  OMP_NUM_THREADS=3 expect_status 0 omprr record -o run.omprr --launches all "$@" -- "$data/replayer/tests/many_launches"
}

# Usage: expect_the_same_with_jobs STATUS OPTION...
expect_the_same_with_jobs() {
  local status=$1 jobs
  shift
  for jobs in 1 4; do
    expect_status "$status" omprr replay run.omprr --jobs "$jobs" -o "$jobs.omprr" "$@"
    mv stdout "$jobs.out"
    mv stderr "$jobs.err"
  done
  diff 1.out 4.out
  diff 1.err 4.err
  cp 4.out stdout
  cp 4.err stderr
}

test_verdicts_and_kernels_output_keep_their_order() {
  local device
  for device in host cuda; do
    record --simulate --device "$device"
    expect_the_same_with_jobs 0 --simulate
    expect_stdout '^verified 12 of 12 '
    diff stderr <(seq -f 'step %g' 0 11)
    expect_status 0 omprr compare run.omprr 4.omprr
  done
}

test_a_launch_that_goes_wrong_leaves_the_others_alone() {
  record
  TROUBLE=yes expect_the_same_with_jobs 1
  expect_stdout 'SIGABRT'
  expect_stdout 'exit status 0'
  TROUBLE=yes expect_status 1 omprr replay run.omprr --jobs 4 --json
  expect_json '[.launches[] | select(.verdict != "identical") | .index] == [3, 5, 7]'
}

test_no_jobs_is_an_error() {
  expect_status 2 omprr replay run.omprr --jobs 0
  expect_stderr '--jobs'
}

run_tests
