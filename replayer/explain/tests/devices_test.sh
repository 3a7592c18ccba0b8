#!/usr/bin/env bash
# `omprr explain` between the CPU and a simulated GPU. Usage: devices_test.sh BACKEND
# shellcheck source=replayer/explain/tests/common.sh
source replayer/explain/tests/common.sh
here=$data/replayer/explain/tests
backend=$1

explain() { expect_status "$1" omprr explain run.omprr --simulate --device "$backend" "${@:2}"; }

# Usage: expect_launch FUNCTION JQ_EXPRESSION
expect_launch() { expect_json ".launches[] | select(.function | contains(\"$1(\")) | $2"; }

test_each_cause_gets_its_line() {
  OMP_NUM_THREADS=1 expect_status 0 omprr record -o run.omprr -- "$here/devices"
  explain 1 --json --write-policy policy.txt --html why.html
  diff <(marked_causes "$here"/{devices,other_unit}.cc) <(named_causes) || fail "other lines were named"
  expect_json 'all(.launches[]; .accounts_for_all and all(.causes[]; .confirmed))'
  expect_launch Residual '.causes[0] | .operation == "a*b+c" and .example.operands == ["0.1", "10", "-1"] and
    (.example.results | map(.value)) == ["0", "5.551115123125783e-17"] and (.function | endswith("Residual"))'
  expect_launch Residual '.within_rounding and .rounding[0].significant_digits >= 15'
  expect_launch Sums '.within_rounding and .first_branch == null'
  expect_launch ComplexSum '.within_rounding and .differences[0].kind == "rounding"'
  expect_launch Queue '.within_rounding == false and .differences[0].is_permutation'
  expect_launch Conversion '.within_rounding == false'
  expect_launch Branch ".first_branch.line == $(grep -n '// branch' "$here/devices.cc" | cut -d : -f 1)"

  # The policy allows all that is rounding, and nothing else.
  jq '[.launches[].within_rounding]' stdout >expected.json
  expect_status 1 omprr replay run.omprr --simulate --device "$backend" --policy policy.txt --repetitions 3 --json
  jq '[.launches[].verdict == "within_tolerance"]' stdout | diff - expected.json
}

test_the_flag_changes_no_result() {
  OMP_NUM_THREADS=1 expect_status 0 omprr record --simulate --device "$backend" -o run.omprr -- "$here/devices_plain"
  expect_status 0 omprr replay run.omprr --simulate --image "$here/devices"
  OMP_NUM_THREADS=1 expect_status 0 omprr record -o run.omprr -- "$here/devices_plain"
  expect_status 0 omprr replay run.omprr --image "$here/devices"
}

test_without_the_flag_it_says_what_it_can() {
  OMP_NUM_THREADS=1 expect_status 0 omprr record -o run.omprr --kernel 'Sums' -- "$here/devices_plain"
  explain 1
  expect_stdout 'on one thread|the number of threads'
  expect_stdout 'sum is within rounding'
  expect_stdout 'to name lines, build with .omprr flags --explain.'
}

test_the_warp_size() {
  expect_status 0 omprr record --simulate --device "$([[ $backend == cuda ]] && echo hsa || echo cuda)" -o run.omprr -- "$here/lanes"
  explain 1 --json
  diff <(marked_causes "$here/lanes.c") <(named_causes) || fail "other lines were named"
  expect_json '.launches[0].causes[0] | .confirmed and (.text | test("warp size, which is (32.*64|64.*32)"))'
}

run_tests
