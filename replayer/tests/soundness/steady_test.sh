#!/usr/bin/env bash
# A right kernel is not blamed, and a match by luck is not believed.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests/soundness

record() { expect_status 0 omprr record -o run.omprr -- "$here/steady" "$1"; }

# Usage: replay_on DEVICE STATUS VERDICT FLAG... `compare` must agree.
replay_on() {
  expect_status "$2" omprr replay run.omprr --simulate --device "$1" -o result.omprr --json "${@:4}"
  expect_verdicts "$3"
  mv stdout replayed.json
  expect_status "$2" omprr compare run.omprr result.omprr --json "${@:4}"
  expect_verdicts "$3"
  expect_json ".launches[0].reason_code == $(jq '.launches[0].reason_code' replayed.json)"
  mv replayed.json stdout
}

expect_reason() { expect_json ".launches[0].reason | test(\"$1\")"; }

test_padding_and_unused_bits_are_no_values() {
  record padding
  replay_on cuda 0 within_tolerance
  replay_on hsa 0 within_tolerance
  expect_json '.launches[0].differences[0].kind == "padding"'
}

test_the_initialiser_of_a_local_array_is_no_state() {
  record local_array
  replay_on cuda 0 identical
  replay_on hsa 0 identical
}

test_a_read_outside_is_named_by_compare_too() {
  record overread
  replay_on cuda 1 different
  expect_status 1 omprr compare run.omprr result.omprr
  expect_stdout 'reads outside its variables, next to x'
}

test_a_recorded_fault_replays() {
  if omprr record --simulate --device cuda -o run.omprr -- "$here/steady" overread 2>stderr; then fail "no fault"; fi
  expect_status 3 omprr replay --simulate run.omprr --json
  expect_verdicts failed
  expect_reason 'just past the end of x'
}

test_a_match_on_an_approximate_instruction_is_no_proof() {
  record square_root
  replay_on cuda 3 incomplete
  expect_reason 'sqrt.approx.f32'
  echo 'rule { ulp: 4 }' >policy.txt
  replay_on cuda 0 within_tolerance --policy policy.txt
}

test_a_match_that_a_fusion_would_spoil_is_no_proof() {
  record fusion
  replay_on cuda 3 incomplete
  expect_reason 'mul.f64'
}

test_an_approximation_that_is_corrected_does_no_harm() {
  record division
  OMPRR_SIM_LOG=log.json replay_on hsa 0 identical
  grep -q v_rcp log.json
}

test_a_wide_sum_agrees_with_itself() {
  record wide_sum
  replay_on cuda 1 different
  replay_on hsa 1 different
}

# Without randomisation, every process has its libraries in the same place.
test_a_hashed_address_replays_whatever_the_worker_has_there() {
  expect_status 0 setarch -R omprr record -o run.omprr -- "$here/steady" hashes_address
  expect_status 0 setarch -R omprr replay run.omprr --json
  expect_json '.launches[0].moved_allocations == 0'
}

test_function_pointers_in_a_cubin_are_not_called_different() {
  expect_status 0 omprr record --simulate -o run.omprr -- "$here/function_pointers_cuda"
  expect_status 3 omprr replay --simulate run.omprr --json
  expect_json 'any(.launches[]; .reason_code == "function_pointer")'
}

run_tests
