#!/usr/bin/env bash
# GPU memory that OpenMP did not allocate is captured like its own.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$data/recorder/tests/other_allocators_1
edited=$data/recorder/tests/other_allocators_2

test_it_replays_everywhere_and_an_edit_is_caught() {
  local recorded device
  for recorded in cuda managed hsa; do
    expect_status 0 omprr record --simulate --device "${recorded/managed/cuda}" -o run.omprr -- "$program" "$recorded"
    for device in host cuda hsa; do
      expect_status 0 omprr replay run.omprr --simulate --device "$device"
      expect_stdout '^verified 6 of 6 '
      expect_status 0 omprr replay run.omprr --simulate --device "$device" --relocate
      expect_status 1 omprr replay run.omprr --simulate --device "$device" --image "$edited" --json
      expect_verdicts different identical different identical different identical
      expect_json '.launches[2].differences | map([.variable, .first_index, .count]) == [["values", 0, 600]]'
    done
    expect_status 0 omprr replay run.omprr --simulate --sanitize
  done
}

test_the_gpu_hashes_it() {
  local device
  for device in cuda hsa; do
    OMPRR_SIM_LOG=$device.log OMPRR_DEVICE_HASHING=on \
      expect_status 0 omprr record --simulate --device "$device" -o run.omprr -- "$program" "$device"
    grep -q omprr_hash "$device.log"
    expect_status 0 omprr replay run.omprr --simulate
  done
}

test_it_is_hashed() {
  local name
  for name in first second; do
    expect_status 0 omprr record --hashes --simulate --device hsa -o "$name.omprr" -- "$program" hsa
  done
  expect_status 0 omprr compare --runs first.omprr second.omprr
  expect_status 0 omprr record --hashes --simulate --device hsa -o second.omprr -- "$edited" hsa
  expect_status 1 omprr compare --runs first.omprr second.omprr
  expect_stdout 'the cause is the kernel: values$'
}

run_tests
