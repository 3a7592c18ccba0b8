#!/usr/bin/env bash
# compare --runs under a policy, on NaNs, and on MPI jobs.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$data/replayer/tests/long_run

# Usage: hash_run NAME BACKEND ARGUMENT...
hash_run() { expect_status 0 omprr record --hashes --simulate --device "$2" -o "$1.omprr" -- "$program" "${@:3}"; }

compare() { expect_status "$1" omprr compare --runs a.omprr b.omprr "${@:2}"; }

test_a_policy_leads_past_rounding_to_the_bug() {
  hash_run a host late_bug
  hash_run b hsa late_bug
  compare 1 --json
  expect_json '.launches[0].index == 0'
  echo 'rule { kernel: "norm" variable: "sum" relative: 1e-14 }' >policy
  compare 1 --json --policy policy --html report.html --junit report.xml
  expect_json '.verified == 43 and .within_tolerance == 22 and .first_non_finite == null
    and (.launches | map([.index, .cause, .differences[].variable])) == [[43, "kernel", "result"]]'
  xmllint --noout report.xml
  grep -q 'failures="1"' report.xml
  grep -q 'sum: from launch 0, up to [0-9.]*e-1[56]' report.html
  grep -q 'result: from launch 43' report.html
  grep -q 'Simulated, not run on hardware' report.html

  eval "$(jq -r '.launches[0].record_command' stdout)"
  expect_status 1 omprr replay launch-43.omprr --simulate --device hsa

  local rule
  for rule in 'expect: DIFFERENT variable: "result"' 'skip: true'; do
    echo "rule { kernel: \"limiter\" $rule reason: \"known\" }" | cat policy - >wider
    compare 0 --policy wider
    expect_stdout 'within tolerance as far as summaries show; the policy expects or skips'
  done
}

test_drift_passes_until_it_outgrows_its_tolerance() {
  hash_run a host drift 1
  hash_run b host drift 1.000001
  # The kernel that only reads the array needs no rule.
  echo 'rule { kernel: "grow" relative: 1e-4 }' >policy
  compare 0 --policy policy --json
  expect_json '.verified == 80 and .within_tolerance == 80 and .first_non_finite == null'
  echo 'rule { kernel: "grow" relative: 1e-5 }' >policy
  compare 1 --policy policy --json
  expect_json '.launches[0] | .index == 20 and .cause == "kernel" and (.reason | test("magnifies"))'
  echo 'rule { kernel: "grow" relative: 1e-7 }' >policy
  compare 1 --policy policy --json
  expect_json '.launches[0] | .index == 0 and .cause == "inputs"'
}

test_no_tolerance_covers_integers() {
  hash_run a host drift 1.99
  hash_run b host drift 2.01
  echo 'rule { relative: 0.9 absolute: 100 }' >policy
  compare 1 --policy policy
  expect_stdout 'cells \(which no tolerance covers'
}

test_the_first_nan_is_named_even_if_both_runs_have_it() {
  hash_run a host late_nan 11.5
  hash_run b cuda late_nan 11.5
  compare 0 --json
  expect_json '.first_non_finite | .index == 12 and .variable == "result" and .nans == 1 and .in_both_runs'
  eval "$(jq -r '.first_non_finite.record_command' stdout)"
  expect_status 0 omprr replay launch-12.omprr
  expect_stdout 'first NaN or infinity: launch 12 .* in result\[41\]'

  hash_run b host late_nan 5.5
  compare 1
  expect_stdout '^first divergence: launch 0 '
  expect_stdout '^first NaN or infinity: launch 6 '
  expect_stdout 'result has 1 NaN after it, in b.omprr'
}

test_jobs_are_compared_rank_by_rank() {
  local rank
  for rank in 0 1 10; do
    OMPI_COMM_WORLD_RANK=$rank hash_run a host late_nan $((30 + rank))
    OMPI_COMM_WORLD_RANK=$rank hash_run 'b[1]-%r' host late_nan $((30 + rank))
  done
  expect_status 0 omprr compare --runs a.omprr 'b[1]-%r.omprr'
  expect_stdout '^verified 60 of 60 launches of 3 ranks'
  OMPI_COMM_WORLD_RANK=10 hash_run 'b[1]-%r' host late_nan 3.5
  expect_status 1 omprr compare --runs a.rank* b*.omprr --json --html report.html
  expect_json '(.launches | map(.rank)) == [10] and .first_non_finite.rank == 10
    and (.pairs | map(.first_divergence)) == [null, null, 0]'
  rm b*-10.omprr
  expect_status 3 omprr compare --runs a.omprr 'b[1]-%r.omprr'
  expect_stderr 'a.rank10.omprr: the other job has no file of rank 10'
  expect_status 3 omprr compare --runs a.omprr a.omprr
  hash_run serial host late_nan 30
  expect_status 2 omprr compare --runs a.omprr serial.omprr
  expect_stderr 'serial.omprr: it has no rank'
}

test_a_run_that_fell_back_to_the_host_is_told_so() {
  hash_run a host late_bug
  OMP_TARGET_OFFLOAD=disabled expect_status 0 omprr record --hashes -o b.omprr -- "$program" late_bug
  compare 2
  expect_stderr 'b.omprr: .*60 launches fell back to the host'
}

run_tests
