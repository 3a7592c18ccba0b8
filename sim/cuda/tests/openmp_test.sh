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
expect_failure "kernel __omp_offloading_.*_main_l.* at mistakes.c:16: write.*0 bytes past the end" mistakes overrun
expect_failure "no PTX for kernel __omp_offloading_.*-gline-tables-only" mistakes_without_ptx race
expect_failure "cuLaunchKernel: failing" env OMPRR_SIM_FAIL=cuLaunchKernel mistakes race

log=$TEST_TMPDIR/launches.jsonl
expect_output 64 env OMPRR_SIM_LOG="$log" mistakes race
expect_output '[[64,1,1],"cuda",4,true]' jq -c \
  '[.grid, .backend, .parameters[1].pointer.size, (.globals | has("__omp_rtl_device_environment"))]' "$log"
(($(OMPRR_SIM_SEED=1 mistakes race) < 64)) || fail "the seed did not expose the race"

# LLVM's own recorder. libomptarget numbers the four CPU devices first.
heat=$PWD/corpus/heat
cd "$TEST_TMPDIR"
export OMP_DEFAULT_DEVICE=4 LIBOMPTARGET_RECORD=1 LIBOMPTARGET_RR_SAVE_OUTPUT=1
# It launches without waiting for the kernel's copies.
expect_failure 'wrong: total == 1024' "$heat"
expect_output 'total heat after 5 steps: 1024' env OMPRR_SIM_EAGER_STREAMS=1 "$heat"
descriptor=(__omp_offloading_*_diffuse_l*.json)
stem=${descriptor[0]%.json}
# Two plates of 48 by 48 doubles.
expect_output '[2116,36864]' jq -c '[.LoopTripCount, .DeviceMemorySize]' "$stem.json"
expect_output $'36864\n36864' stat -c %s "$stem.memory" "$stem.original.output"
if cmp -s "$stem.memory" "$stem.original.output"; then fail "the recorded kernel changed nothing"; fi
