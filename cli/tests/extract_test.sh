#!/usr/bin/env bash
# `omprr extract`.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=cli/tests/records.sh
source cli/tests/records.sh
here=$data/cli/tests
heat=$data/corpus/heat

record() { expect_status 0 omprr record -o run.omprr --device host "$@"; }
extract() { expect_status 0 omprr extract "$1" --launch "$2" -o one.omprr; }

test_it_replays_on_every_vendor_and_compares() {
  record -- "$heat"
  extract run.omprr 5
  expect_stdout '^wrote one.omprr: launch 5 \(total_heat_l25, heat.c:25\) from host:0'
  expect_status 0 omprr check one.omprr
  expect_stdout '1 launch of 1 kernel, 1 captured'
  local backend
  for backend in host cuda hsa; do
    expect_status 0 omprr replay one.omprr --simulate --device $backend -o $backend.omprr --json
    expect_json '[.launches[] | .index, .verdict] == [5, "identical"]'
  done
  expect_status 0 omprr replay one.omprr --image "$data/corpus/heat_changed"
  expect_status 0 omprr compare run.omprr one.omprr --html report.html
  expect_stdout 'verified 1 of 6'
  expect_status 0 omprr compare one.omprr run.omprr
  expect_status 0 omprr compare run.omprr host.omprr cuda.omprr hsa.omprr --require cuda,hsa
}

test_an_extract_hides_no_other_difference() {
  record -- "$heat"
  extract run.omprr 5
  expect_status 1 omprr replay run.omprr --image "$data/corpus/heat_changed" -o changed.omprr
  expect_status 1 omprr compare run.omprr one.omprr changed.omprr
  expect_status 0 omprr extract run.omprr --launch 0 -o other.omprr
  expect_status 3 omprr compare one.omprr other.omprr

  extract changed.omprr 0
  expect_status 1 omprr compare run.omprr one.omprr
  # The result brings the code that made it.
  expect_status 0 omprr replay one.omprr
  expect_status 0 omprr list one.omprr --json
  expect_json '.kind == "result" and .launches[0].verdict == "different" and (.modules | length) == 2'
}

test_it_holds_only_what_the_launch_needs() {
  OMP_TOOL_LIBRARIES=secret-tool.so KMP_STATS_FILE=/secret/file OMP_NUM_THREADS=3 \
    record -- "$here/debuggee" --password=secret-argument
  local text
  extract run.omprr 1
  expect_stdout 'memory: guard, squares'
  expect_stdout 'environment: .*OMP_NUM_THREADS=3'
  for text in secret-argument secret-tool /secret/file 'private words' libdebuggee.so; do
    grep -q -F "$text" run.omprr || fail "$text was never recorded"
    if grep -q -F "$text" one.omprr; then fail "$text is still there"; fi
  done
  expect_status 0 omprr replay one.omprr
  expect_status 0 omprr list one.omprr --json
  expect_json '.command == ["debuggee"] and .pid == 0 and [.modules[].path] == ["debuggee"]'
  expect_json '[.launches[].file] == ["debuggee.cc"]'

  cp one.omprr first.omprr
  extract first.omprr 1
  cmp first.omprr one.omprr
  extract run.omprr 0
  expect_status 0 omprr replay one.omprr
}

test_it_names_memory_that_the_user_may_not_expect() {
  record --all-memory -- "$heat"
  extract run.omprr 5
  expect_stdout 'only --all-memory captured: .*18.0 KiB'
  record -- "$data/replayer/tests/trouble" reads_clock
  extract run.omprr 1
  expect_stdout 'leftovers of other data: now'
}

test_a_launch_that_crashed() {
  expect_status 139 omprr record -o run.omprr -- "$data/replayer/tests/trouble" wild
  extract run.omprr 1
  expect_status 0 omprr check one.omprr
  expect_status 3 omprr replay one.omprr
  expect_stdout 'SIGSEGV .* before the start of y; the recorded launch did not finish either'
}

test_what_cannot_be_extracted() {
  record -- "$heat"
  expect_status 2 omprr extract run.omprr --launch 3 -o one.omprr
  expect_one_message 'launch 3 was not captured'
  expect_status 2 omprr extract run.omprr --launch 6 -o one.omprr
  expect_status 2 omprr extract run.omprr --launch 0 -o ./run.omprr
  expect_one_message 'would replace its input'

  cp run.omprr flipped.omprr
  printf 'damage' | dd of=flipped.omprr bs=1 seek=2000 conv=notrunc status=none
  expect_status 2 omprr extract flipped.omprr --launch 0 -o one.omprr
  # This cuts into the end of launch 5, which lies just before the index.
  truncate -s $(($(records_of_kind run.omprr 12) - 1)) run.omprr
  expect_status 2 omprr extract run.omprr --launch 5 -o one.omprr
  [[ $(echo one.omprr*) == 'one.omprr*' ]]
  expect_status 2 omprr extract run.omprr --launch 0 -o one.omprr
  expect_one_message 'the file is cut short'
  expect_status 0 omprr replay one.omprr
}

run_tests
