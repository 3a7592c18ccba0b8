#!/usr/bin/env bash
# Runs the GPU bundle on the simulators, with this machine's LLVM hidden.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
archive=$data/ci/omprr-gpu-bundle.tar.xz
tar -C "$TEST_TMPDIR" -x -f "$archive"
run=$TEST_TMPDIR/omprr-gpu-bundle/run.sh
hidden=(env LD_AUDIT="$data/ci/libhide_llvm.so")

test_it_is_under_55_mb() { (($(stat -L -c %s "$archive") < 55000000)); }

test_llvm_is_really_hidden() {
  expect_status 127 "${hidden[@]}" "$data/corpus/heat"
  expect_stderr 'libomp.* cannot open shared object'
}

test_it_runs_the_corpus_and_the_probes() {
  expect_status 0 "${hidden[@]}" OMPRR_CLANG=absent "$run" --simulate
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
  grep -q -P '^hsa\tunified_objects\trelocate\t[a-z]+\t0$' omprr-gpu-results/summary.tsv
  grep -q -P '^cuda\tbitwise\treplay-cpu\trequired\t0$' omprr-gpu-results/summary.tsv
  cp omprr-gpu-results/report.txt stdout
  expect_stdout '^== driver on hsa \(simulated\)$'
  expect_stdout '^Hashing on the device: [0-9.]+ GB/s$'
  expect_stdout '^stages-llvm +exit status 0,'
  expect_stdout '^verified 60 of 60 launches on cuda'
}

test_the_probes_tell_one_driver_from_another() {
  expect_status 0 "$run" --simulate driver
  expect_stdout '^A request .* far from everything is granted: yes$'
  expect_stdout '^The host can read device memory: no$'
  expect_stdout '^The driver finds a local symbol: yes$'
  expect_stdout '^Allocations of 512 bytes lie 768, '
  OMPRR_SIM_UNHELPFUL=1 expect_status 0 "$run" --simulate driver
  expect_stdout '^A request .* far from everything is granted: no$'
  expect_stdout '^The host can read device memory: yes$'
  ! grep -q 'finds a local symbol: yes' stdout || fail "a hidden symbol was found"
  expect_stdout '^It finds one that omprr made global: yes$'
  expect_stdout '^Allocations of 512 bytes lie 512, '
}

test_it_explains_where_there_is_a_compiler() {
  expect_status 0 "$run" --simulate explain
  expect_stdout 'contraction \(confirmed\)'
  OMPRR_CLANG=absent expect_status 0 "$run" --simulate explain heat
  expect_stdout '^explain needs clang-19'
}

test_what_it_had_no_time_for_fails_it() {
  OMPRR_BUNDLE_SECONDS=0 expect_status 1 "$run" --simulate heat
  expect_stdout '^FAILED: heat on cuda: record ran out of time$'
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
