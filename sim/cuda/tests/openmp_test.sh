#!/usr/bin/env bash
# OpenMP programs under the stock libomptarget.
set -euo pipefail
# shellcheck source=sim/cuda/tests/checks.sh
source sim/cuda/tests/checks.sh

printed='device says -7 12345678901 0x2a  2.50 abc z 100%'
for program in features_O0 features_O2 features_lto; do
  expect_output "$printed" $program
  expect_output "$printed" env OMPRR_SIM_SEED=3 $program
done
expect_output "$printed" env OMPRR_SIM_CUDA_ARCH=sm_86 features_sm_80

expect_failure "Assertion .n < 0. failed.*at .trap.: the kernel trapped" mistakes assert
expect_failure "kernel __omp_offloading_.*_main_l.*st\..*0 bytes past the end" mistakes overrun
expect_failure "no PTX for kernel __omp_offloading_.*-gline-tables-only" mistakes_without_ptx race
expect_failure "cuLaunchKernel: failing" env OMPRR_SIM_FAIL=cuLaunchKernel mistakes race

log=$TEST_TMPDIR/launches.jsonl
expect_output 64 env OMPRR_SIM_LOG="$log" mistakes race
expect_output '[[64,1,1],"cuda",4,true]' jq -c \
  '[.grid, .backend, .parameters[1].pointer.size, (.globals | has("__omp_rtl_device_environment"))]' "$log"
(($(OMPRR_SIM_SEED=1 mistakes race) < 64)) || fail "the seed did not expose the race"
