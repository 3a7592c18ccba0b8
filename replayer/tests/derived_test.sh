#!/usr/bin/env bash
# A launch that changed nothing is judged on derived inputs.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests

record() { expect_status 0 omprr record --simulate --device "${device:-host}" -o run.omprr -- "$here/${program:-idle}" "$1"; }

# Usage: expect_code STATUS CODE FLAG... `compare` must find what `replay` did.
expect_code() {
  expect_status "$1" omprr replay run.omprr --simulate --json -o result.omprr "${@:3}"
  expect_status "$1" omprr compare run.omprr result.omprr --json
  expect_json "(.launches[0].reason_code // \"\") == \"$2\""
}

test_the_same_kernel_passes_and_an_edit_does_not() {
  local mode other
  for mode in update scale clamp; do
    record "$mode"
    for other in cuda hsa; do
      expect_code 0 '' --device "$other"
      expect_verdicts identical
      expect_stdout 'may be a bug in the program; it was judged on derived inputs'
      expect_code 1 differs_on_derived_inputs --device "$other" --image "$here/idle_edited"
    done
    expect_code 1 differs_on_derived_inputs --image "$here/idle_edited" --relocate
    expect_stdout 'values of u by up to'
  done
}

test_a_simulator_gives_the_reference_for_its_own_capture() {
  device=hsa record update
  expect_code 0 '' --device host
  expect_code 1 differs_on_derived_inputs --device host --image "$here/idle_edited"
}

test_inputs_that_upset_the_kernel_are_not_used() {
  record fragile
  expect_code 0 '' --device cuda
}

test_it_stays_incomplete_when_they_prove_nothing() {
  record integers
  expect_code 3 no_effect --device cuda
  expect_stdout 'no data that is known to be floating-point'
  record empty
  expect_code 3 no_effect --device cuda
  expect_stdout 'changes nothing on them either'
}

test_a_difference_there_is_explained_and_tolerated_like_any_other() {
  program=idle_fused record update
  expect_code 1 differs_on_derived_inputs --device cuda
  expect_status 1 omprr explain run.omprr --simulate --device cuda --json --write-policy policy
  expect_json '.launches[0].causes | map([.kind, .confirmed]) == [["contraction", true]]'
  expect_status 0 omprr compare run.omprr result.omprr --policy policy --json
  expect_verdicts within_tolerance
  expect_status 0 omprr replay run.omprr --simulate --device cuda --policy policy --json
  expect_verdicts within_tolerance
}

run_tests
