#!/usr/bin/env bash
# `omprr tune`. Nothing here depends on which configuration is faster.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/cli/tests
all='.launches[0].configurations'
advice='.launches[0].recommended_clauses'

# libomp then gives several teams, however few processors there are.
export KMP_TEAMS_THREAD_LIMIT=8 OMP_NUM_THREADS=1

record() { expect_status 0 omprr record -o run.omprr --device host -- "$here/tunable" "$1"; }
tune() { expect_status "$1" omprr tune run.omprr --launch 0 "${@:2}"; }

# Usage: expect_row CLAUSES JQ
expect_row() { expect_json "[${all}[] | select(.clauses == \"$1\")] | length == 1 and (.[0] | $2)"; }

test_each_configuration_is_verified_and_ranked() {
  record increment
  tune 0 --num-teams 2-3,4 --num-threads 1 --json
  expect_json "$all | map(.rank) == [1, 2, 3, 4] and all(.verdict == \"identical\")"
  expect_json "$all | map(.median_seconds) | . == sort"
  expect_json "$all | all([.min_seconds, .lower_quartile_seconds, .median_seconds,
    .upper_quartile_seconds, .max_seconds] | . == sort and .[0] > 0)"
  expect_json "[${all}[] | select(.recommended).clauses] == [$advice]"
  expect_row 'num_teams(3) thread_limit(1)' '.geometry.blocks == 3 and .geometry.threads == 1'
  expect_row '' '.speedup == 1 and .num_teams == null'
  tune 0 --num-teams 2 --num-threads 1
  expect_stdout '^ +[12] +num_teams\(2\) thread_limit\(1\) +2 x 1 .*s to .* identical$'
  expect_stdout '^recommended: '
  tune 0 --num-teams 2 --num-threads 1 --csv
  python3 -c '
import csv
rows = list(csv.DictReader(open("stdout")))
assert [row["rank"] for row in rows] == ["1", "2"] and all(None not in row for row in rows)
assert sorted(row["num_teams"] for row in rows) == ["", "2"]
assert all(float(row["median_seconds"]) > 0 and row["simulated"] == "false" for row in rows)'
  tune 0 --json
  expect_json "$all | map(.geometry | .blocks * .threads) | max == $(env -u OMP_NUM_THREADS nproc) or max == 8"
}

test_the_number_of_runs() {
  expect_status 0 omprr record -o run.omprr -- "$here/debuggee"
  expect_status 0 omprr tune run.omprr --launch 1 --num-threads recorded --warmup 3 --repetitions 4
  # One more finds out what is launched.
  [[ $(grep -c 'one run' stderr) == 8 ]]
}

test_a_wrong_answer_is_never_recommended() {
  record sees_teams
  tune 1 --num-teams 2,3 --num-threads recorded --json
  expect_json "$advice == \"\""
  expect_row 'num_teams(2)' '.verdict == "different" and .rank == null and .median_seconds == null'
  tune 1 --num-teams 2,3 --num-threads 1 --image "$here/tunable_edited"
  expect_stdout '^recommended: num_teams\(2\) thread_limit\(1\)$'
  expect_stdout 'counts: 512 values differ'
  tune 1 --num-teams 3 --image "$here/tunable_edited" --json
  expect_json "$advice == null"

  echo 'rule { expect: DIFFERENT reason: "it counts teams" }' >policy
  tune 0 --num-teams 3 --image "$here/tunable_edited" --policy policy --json
  expect_json "$advice == null and ($all | all(.expected and .rank == null))"
  echo 'rule { skip: true reason: "slow" }' >policy
  tune 3 --policy policy
  expect_stdout '^no recommendation'
}

test_a_tolerance_admits_another_order_of_additions() {
  record rounds
  tune 1 --num-teams 2 --num-threads 1
  echo 'rule { variable: "sum" relative: 1e-4 }' >policy
  tune 0 --num-teams 2 --num-threads 1 --policy policy --json
  expect_row 'num_teams(2) thread_limit(1)' '.verdict == "within_tolerance" and .rank != null'
}

test_a_launch_that_proves_nothing() {
  record changes_nothing
  tune 3 --num-teams 2 --num-threads 1 --json
  expect_row 'num_teams(2) thread_limit(1)' '.verdict == "incomplete" and .rank == null'
  tune 0 --num-teams 2 --num-threads 1 --poison counts --json
  expect_json "$all | all(.rank != null)"
}

test_clauses_without_effect() {
  local unranked='.had_effect == false and .rank == null and .median_seconds == null'
  record fixed
  tune 0 --num-teams 2,4 --num-threads 1 --json
  expect_row 'num_teams(4) thread_limit(1)' "$unranked and .geometry.blocks == 2"
  expect_row 'num_teams(2) thread_limit(1)' "$unranked and (.no_effect_because | test(\"as recorded\"))"
  record no_threads
  tune 0 --num-teams 2 --num-threads 2 --json
  expect_row 'num_teams(2) thread_limit(2)' "$unranked and .geometry.threads == 1"
  record no_teams
  tune 0 --num-teams 4 --num-threads 3 --json
  expect_json "$all | all(.num_teams == null)"
  expect_row 'thread_limit(3)' '.had_effect and .geometry.threads == 3'
  # The threads around the launch are not the kernel's.
  record nested
  tune 0 --num-threads 3 --json
  expect_row 'thread_limit(3)' "$unranked and .geometry.threads == 1"
}

test_a_simulator_gives_verdicts_but_no_times() {
  record increment
  local backend format
  for backend in cuda hsa; do
    tune 0 --simulate --device $backend --repetitions 1 --json
    expect_json "$advice == null and .device.simulated and ($all | length > 3)"
    expect_json "$all | all(.verdict == \"identical\" and .rank == null and .speedup == null)"
    expect_json "[.. | objects | to_entries[] | select(.key | test(\"seconds\")).value] | unique == [null]"
    expect_json "$all | all(.had_effect or (.no_effect_because | test(\"as recorded\")))"
  done
  for format in --csv ''; do
    tune 0 --simulate --device cuda --num-teams 2 --num-threads 64,512 $format
    if grep -E '[0-9]\.[0-9]+( [num]?s|,)' stdout; then fail "a time"; fi
  done
  expect_stdout 'thread_limit\(512\) +2 x 128 +identical; thread_limit was overruled'
  expect_stdout 'compiled for at most 128 threads'
  expect_stdout "^no recommendation: a simulator's"
}

test_pasted_clauses_launch_what_was_tried() {
  local backend mode tried
  for backend in cuda hsa; do
    for mode in increment generic; do
      expect_status 0 omprr record -o run.omprr --simulate --device $backend -- "$here/tunable" $mode
      tune 0 --simulate --num-teams 3 --num-threads 128,32 --repetitions 1 --json
      # The main thread's warp would be the only one.
      expect_row 'num_teams(3) thread_limit(32)' ".had_effect == (\"$mode\" != \"generic\")"
      expect_row 'num_teams(3) thread_limit(128)' '.had_effect and .verdict == "identical"'
      tried=$(jq -c "${all}[1].geometry" stdout)
      expect_status 0 omprr record -o run.omprr --simulate --device $backend -- "$here/tunable_edited" $mode
      expect_status 0 omprr list run.omprr --json
      expect_json ".launches[0].geometry == $tried"
    done
  done
}

test_bad_usage() {
  record increment
  local words
  for words in '--num-teams 0' '--num-threads 4,' '--num-teams 1-99999999' '--repetitions 0' \
    '--num-teams 1-100 --num-threads 1-100' '--warmup 2147483647' '--json --csv' '--poison nothing'; do
    # shellcheck disable=SC2086
    tune 2 $words
    [[ -s stderr && ! -s stdout ]] || fail "$words"
  done
  CUDA_VISIBLE_DEVICES='' tune 3 --device cuda --json
  expect_json '.launches == [] and (.error | test("no device"))'
  truncate -s -5 run.omprr
  tune 2 --num-teams 2
}

run_tests
