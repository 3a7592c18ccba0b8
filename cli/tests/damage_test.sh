#!/usr/bin/env bash
# What each command makes of a damaged capture.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=cli/tests/records.sh
source cli/tests/records.sh
steps=("$data/bench/workloads" steps)

# Six launches, each with memory of its own.
record() { expect_status 0 omprr record -o run.omprr --launches all "$@" -- "${steps[@]}" 4000 6; }

# Usage: flip FILE POSITION [BIT]
flip() {
  local byte
  byte=$(($(od -An -tu1 -j "$2" -N1 "$1") ^ 1 << ${3:-0}))
  printf '%b' "\\x$(printf %x "$byte")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_no_flipped_bit_passes_or_gives_a_wrong_verdict() {
  record
  expect_status 0 omprr replay run.omprr -o result.omprr
  local size trial kind positions=()
  size=$(stat -c %s run.omprr)
  for kind in 1 2 3 4 5 6 7 8 12 13; do
    positions+=($(($(records_of_kind run.omprr "$kind" | tail -n 1) + kind * 2)))
  done
  RANDOM=1
  for trial in {1..10}; do positions+=($(((RANDOM << 15 | RANDOM) % size))); done
  for trial in 3 "${positions[@]}"; do
    cp run.omprr bad.omprr
    flip bad.omprr "$((trial < size ? trial : size - 1))" $((RANDOM % 8))
    expect_status 2 omprr check bad.omprr
    expect_stderr 'bad.omprr: damaged at byte [0-9]+'
    expect_status 2 omprr replay bad.omprr --json
    expect_json '.launches | all(.verdict == "identical" or .verdict == "failed")'
    expect_status 2 omprr compare bad.omprr result.omprr --json
    expect_json '.launches | all(.verdict == "identical" or .verdict == "failed")'
  done
}

test_a_damaged_chunk_costs_the_launches_that_need_it() {
  record
  expect_status 0 omprr replay run.omprr -o result.omprr
  # The output of launch 3, which is the input of launch 4.
  flip run.omprr $(($(records_of_kind run.omprr 9 | tail -n 3 | head -n 1) + 100))
  expect_status 2 omprr check run.omprr
  expect_stdout '4 launches are intact, and launches 3-4 are lost'
  expect_status 2 omprr replay run.omprr -o partial.omprr --json
  expect_verdicts identical identical identical failed failed identical
  expect_status 2 omprr compare run.omprr result.omprr --json
  expect_verdicts identical identical identical failed failed identical
  expect_status 3 omprr compare result.omprr partial.omprr
  expect_status 0 omprr replay run.omprr --launch 5
  expect_status 2 omprr extract run.omprr --launch 4 -o one.omprr
  expect_status 2 omprr dump run.omprr --launch 3 --var words -o words.npy
  [[ $(echo one* words*) == 'one* words*' ]]
}

test_a_damaged_history_costs_one_launch() {
  record
  flip run.omprr "$(records_of_kind run.omprr 5 | sed -n 3p)"
  expect_status 2 omprr list run.omprr --json
  expect_json '(.launches | map(.index)) == [0, 1, 3, 4, 5] and .whole == false'
  expect_stderr 'launch 2 is lost'
  expect_status 2 omprr replay run.omprr
  expect_stdout 'verified 5 of 6 launches'
  expect_stderr 'launch 2 is lost'
}

test_a_lost_launch_is_no_divergence_between_runs() {
  record --hashes
  mv run.omprr other.omprr
  record --hashes
  flip other.omprr "$(records_of_kind other.omprr 5 | sed -n 3p)"
  expect_status 2 omprr compare --runs run.omprr other.omprr --json
  expect_json '.verified == 5 and .launches == []'
  expect_status 2 omprr compare --runs other.omprr run.omprr --json
  expect_json '.verified == 5 and .launches == []'
}

test_one_launch_needs_neither_the_memory_nor_the_history_of_the_others() {
  expect_status 0 omprr record -o run.omprr --launches 1-50,2500 -- "${steps[@]}" 4000 4000
  dd if=/dev/zero of=run.omprr bs=1000 seek=30 count=200 conv=notrunc status=none
  expect_status 0 omprr list run.omprr --launch 2499
  expect_stdout '^ *2499 +words +3.9 KiB +yes'
  expect_status 0 omprr replay run.omprr --launch 2499
  expect_stdout 'verified 1 of 4,000 launches'
  expect_status 2 omprr list run.omprr --launch 4000
  expect_status 2 omprr check run.omprr
}

test_only_replay_runs_the_code_in_a_capture() {
  local marks=$data/cli/tests/marks_its_loading
  expect_status 0 omprr record -o run.omprr -- "$marks"
  rm loaded
  expect_status 0 omprr replay run.omprr -o result.omprr
  rm loaded
  expect_status 0 omprr list run.omprr --json
  expect_status 0 omprr check run.omprr
  expect_status 0 omprr compare run.omprr result.omprr --html report.html
  expect_status 0 omprr extract run.omprr --launch 0 -o one.omprr
  expect_status 0 omprr dump run.omprr --launch 0 --var value -o value.npy
  [[ ! -e loaded ]]
  [[ $(stat -c %a ./*.omprr value.npy report.html | sort -u) == 600 ]]
}

test_an_output_that_does_not_fit_leaves_the_old_one_alone() {
  record
  expect_status 0 omprr replay run.omprr -o result.omprr
  echo precious >out
  (
    ulimit -f 2
    expect_status 2 omprr replay run.omprr -o out
    expect_status 2 omprr extract run.omprr --launch 0 -o out
    expect_status 2 omprr dump run.omprr --launch 0 --var words -o out
    expect_status 2 omprr compare run.omprr result.omprr --html out
    expect_stderr 'out: .*File too large'
  )
  [[ $(cat out) == precious && $(echo out*) == out ]]
}

run_tests
