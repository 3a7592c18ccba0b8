#!/usr/bin/env bash
# Records and replays one corpus program. Usage: round_trip_test.sh PROGRAM
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$(realpath "$1")

# A copy, so that the replay can be shown to need no program.
record_copy() {
  cp "$program" program
  expect_status 0 ./program
  mv stdout plain.out
  expect_status 0 omprr record -o run.omprr --launches all "$@" -- ./program
  cmp plain.out stdout
  rm -f program
}

expect_all_identical() {
  expect_status 0 omprr replay run.omprr --json "$@"
  expect_json '.verified == .total and .total > 0'
}

test_replays_in_place_and_relocated() {
  record_copy
  expect_status 0 omprr check run.omprr
  expect_status 0 omprr list run.omprr --json
  expect_json 'any(.launches[]; .bytes_changed > 0)'
  expect_all_identical
  expect_all_identical --relocate -o result.omprr
  mv result.omprr run.omprr
  expect_all_identical
}

test_changes_nothing_but_what_it_can_reach() {
  record_copy --all-memory
  expect_status 0 omprr list run.omprr --json
  expect_json 'all(.launches[].variables[]; .reachable or (.changed | not))'
  expect_all_identical
}

run_tests
