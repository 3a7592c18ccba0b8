#!/usr/bin/env bash
# A GPU that hashes its own memory gives the same captures and verdicts, and moves less.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
bytes=$((4 << 20))
program=("$data/recorder/tests/sparse_steps" "$bytes")

# Usage: record DEVICE MODE LAUNCHES OPTION... The capture is MODE.omprr.
record() {
  rm -f traffic
  OMPRR_SIM_TRAFFIC=traffic OMPRR_DEVICE_HASHING=$2 \
    expect_status 0 omprr record --simulate --device "$1" -o "$2.omprr" --launches all "${@:4}" -- "${program[@]}" "$3"
}

total() { jq -s "map($1) | add" traffic; }
moved() { total '.to_host + .to_device'; }

expect_at_most() { (($1 <= $2)) || fail "$3: $1, which is more than $2"; }

each_gpu() {
  "$1" cuda
  "$1" hsa
}

check_capture() {
  record "$1" on 1
  local once calls launch mode
  once=$(moved)
  calls=$(total .driver_calls)
  record "$1" on 3
  ! grep -q 'cannot hash' stderr || fail "it fell back"
  # Each launch changes two chunks.
  expect_at_most $(($(moved) - once)) $((2 * (2 * 65536 + bytes / 200))) "two more launches moved"
  expect_at_most $(($(total .driver_calls) - calls)) 400 "their driver calls"
  record "$1" off 3
  expect_at_most $((once + 2 * bytes)) "$(moved)" "copying moved too little to be counted right"

  for mode in on off; do
    expect_status 0 omprr list "$mode.omprr" --json
    jq '[.launches[] | [.bytes_read, .bytes_changed, [.variables[].name]]]' stdout >"$mode.json"
    for launch in 0 1 2; do
      expect_status 0 omprr dump "$mode.omprr" --launch "$launch" --var field -o "$mode$launch.npy"
    done
  done
  for launch in .json 0.npy 1.npy 2.npy; do cmp "on$launch" "off$launch"; done
  expect_status 0 omprr compare on.omprr off.omprr
}
test_a_capture_moves_only_what_changed() { each_gpu check_capture; }

check_hashes() {
  record "$1" on 1 --hashes
  local once
  once=$(moved)
  # The program's own copy, and no clearing of it from the host.
  expect_at_most "$once" $((bytes + bytes / 8)) "the first launch moved"
  record "$1" on 2 --hashes
  expect_at_most $(($(moved) - once)) $((bytes / 200)) "one more launch moved"
  record "$1" off 2 --hashes
  expect_status 0 omprr compare --runs on.omprr off.omprr
  diff <("$data/recorder/tests/show_capture" on.omprr) <("$data/recorder/tests/show_capture" off.omprr)
}
test_hashes_move_almost_nothing() { each_gpu check_hashes; }

check_replay() {
  record "$1" off 3
  rm traffic
  export OMPRR_DEVICE_HASHING=on
  OMPRR_SIM_TRAFFIC=traffic expect_status 0 omprr replay off.omprr --simulate --jobs 1
  expect_stdout '^verified 3 of 3 '
  expect_at_most "$(total .to_device)" $((bytes + bytes / 8)) "restoring moved"
  expect_at_most "$(total .to_host)" $((bytes / 8)) "verifying moved"
  expect_status 1 omprr replay off.omprr --simulate --launch 1 --image "${program[0]}_edited" --json
  expect_json '.launches[0].differences | map([.variable, .first_index, .count]) == [["field", 100001, 1]]'
  expect_status 3 omprr replay off.omprr --simulate --launch 2 --image "${program[0]}_edited"
  expect_stdout 'wrote outside its variables'
}
test_a_replay_moves_only_what_the_device_lacks() { each_gpu check_replay; }

test_it_falls_back_with_a_note() {
  # libomptarget loads its images with another function.
  OMPRR_SIM_FAIL=cuModuleLoadData record cuda on 2
  expect_stderr '^omprr: cuda:0 \(simulated\) cannot hash its own memory: cuModuleLoadData'
  [[ $(grep -c 'cannot hash' stderr) == 1 ]]
  expect_status 0 omprr replay on.omprr --simulate
}

test_a_wrong_setting_is_named() {
  record cuda off 1
  OMPRR_DEVICE_HASHING=maybe expect_status 2 omprr replay off.omprr --simulate
  grep -q 'OMPRR_DEVICE_HASHING.*write auto, on or off' stdout stderr
}

test_progress_is_shown_only_when_asked() {
  record host off 3
  ! grep -q ' after ' stderr || fail "progress was shown"
  OMPRR_PROGRESS=1e-9 record host off 3 --progress
  expect_stderr '^omprr: off.omprr: 2 launches and [0-9.]+ MiB after '
}

run_tests
