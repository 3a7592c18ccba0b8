#!/usr/bin/env bash
# Runs the GPU bundle on the simulators, with this machine's LLVM hidden.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
archive=$data/ci/omprr-gpu-bundle.tar.xz
tar -C "$TEST_TMPDIR" -x -f "$archive"
run=$TEST_TMPDIR/omprr-gpu-bundle/run.sh
hidden=(env LD_AUDIT="$data/ci/libhide_llvm.so")

test_it_is_under_60_mb() { (($(stat -L -c %s "$archive") < 60000000)); }

test_llvm_is_really_hidden() {
  expect_status 127 "${hidden[@]}" "$data/corpus/heat"
  expect_stderr 'libomp.* cannot open shared object'
}

test_it_runs_the_corpus() {
  expect_status 0 "${hidden[@]}" "$run" --simulate
  expect_stdout '^([0-9]{3}) of \1 checks passed on cuda hsa \(simulated\)$'
  tar -x -f omprr-gpu-results.tar.gz
  local step
  for step in replay relocate replay-simulated replay-cpu; do
    grep -q -P "^cuda\theat\t$step\t[a-z]+\t0$" omprr-gpu-results/summary.tsv
    grep -q -P "^hsa\theat\t$step\t[a-z]+\t0$" omprr-gpu-results/summary.tsv
  done
  grep -q -P '^cuda\theat\treplay-cpu\trequired\t0$' omprr-gpu-results/summary.tsv
  grep -q -P '^cuda\tcontraction\treplay-cpu\tinformative\t1$' omprr-gpu-results/summary.tsv
  grep -q -P '^cuda\trace\treplay\tinformative\t' omprr-gpu-results/summary.tsv
}

test_a_failure_fails_it() {
  OMPRR_SIM_FAIL=cuEventElapsedTime expect_status 1 "$run" --simulate heat
  expect_stdout '^FAILED: heat on cuda: replay exited with 3'
}

test_a_simulator_does_not_pass_for_a_gpu() {
  LD_LIBRARY_PATH=$prefix/lib/omprr/sim expect_status 3 "$run"
  expect_stderr 'no real GPU was found'
  [[ ! -e omprr-gpu-results.tar.gz ]]
}

run_tests
