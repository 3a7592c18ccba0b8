#!/usr/bin/env bash
# `omprr doctor`, and how `omprr flags` follows the user's compiler.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
sdk=$OMPRR_SDK

# Usage: make_cuda FOLDER VERSION. It is the real one under another number.
make_cuda() {
  mkdir -p "$1/include"
  ln -s "$sdk"/cuda/{bin,lib64,nvvm} "$1"
  echo "#define CUDA_VERSION $2" >"$1/include/cuda.h"
}

test_every_device_is_ready() {
  expect_status 0 omprr doctor --simulate
  expect_stdout '^compiler: Clang 19, '
  expect_stdout '^cuda:0 \(simulated\): builds, records and replays$'
  expect_stdout '^ready: 3 of 3$'
}

test_a_machine_without_gpus_is_ready() {
  CUDA_VISIBLE_DEVICES='' ROCR_VISIBLE_DEVICES='' expect_status 0 omprr doctor
  expect_stdout '^cuda: not tried: '
  expect_stdout '^ready: 1 of 1$'
}

test_it_names_what_is_missing() {
  OMPRR_SDK='' HOME=$PWD expect_status 3 omprr doctor --simulate
  expect_stdout '^hsa:0 \(simulated\): building failed: '
  expect_stdout 'to mend: .*set CUDA_HOME'
  expect_stdout 'to mend: ROCM_PATH has no device libraries'
  expect_stdout '^ready: 1 of 3$'
}

test_it_offers_no_remedy_for_a_cause_that_it_does_not_know() {
  OMPRR_SIM_HSA_DEVICES=0 OMPRR_SIM_FAIL=cuEventElapsedTime expect_status 3 omprr doctor --simulate
  expect_stdout '^cuda:0 \(simulated\): replaying failed: .*cuEventElapsedTime'
  if grep 'to mend' stdout; then fail "it guessed"; fi
}

test_clang_22_serves_the_cpu_alone() {
  OMPRR_SIM_CUDA_DEVICES=0 expect_status 3 omprr doctor --simulate --compiler clang-22
  expect_stdout '^host:0: builds, records and replays$'
  expect_stdout 'to mend: this LLVM 22 has no runtime for GPUs'
}

test_flags_follow_cc_through_a_wrapper() {
  printf '#!/bin/sh\nexec clang-22 "$@"\n' >'my cc'
  chmod +x 'my cc'
  local compiler
  for compiler in clang-22 'env clang-22' "$PWD/my cc"; do
    CC=$compiler expect_status 0 omprr flags
    expect_stdout "rpath,$debian/usr/lib/llvm-22/lib "
  done
  CC=clang-22 expect_status 0 omprr flags --compiler clang-19
  expect_stdout "rpath,$debian/usr/lib/llvm-19/lib "
}

test_a_cc_that_is_no_clang_is_ignored_unless_it_is_chosen() {
  local compiler
  for compiler in gcc absent ' '; do
    [[ $(CC=$compiler omprr flags) == "$(omprr flags)" ]]
    expect_status 2 omprr flags --compiler "$compiler"
    expect_one_message '--compiler: .*is not (Clang or Flang 19 or later|on PATH)'
  done
}

test_cuda_13_is_avoided_for_clang_19_alone() {
  make_cuda new 13000
  make_cuda old 12060
  export CUDA_HOME=$PWD/new
  expect_status 0 omprr flags --targets sm_90 --compiler clang-22
  expect_stdout "cuda-path=$PWD/new "
  export OMPRR_SDK='' HOME=$PWD
  CUDA_PATH=$PWD/old expect_status 0 omprr flags --targets sm_90
  expect_stdout "cuda-path=$PWD/old "
  [[ ! -s stderr ]]
  expect_status 0 omprr flags --targets sm_90
  expect_one_message 'ignores code from CUDA 13'
}

run_tests
