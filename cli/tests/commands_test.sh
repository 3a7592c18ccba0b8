#!/usr/bin/env bash
# The command line: its help, its errors and its exit statuses.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
heat=$data/corpus/heat

record() { expect_status 0 omprr record -o run.omprr --device host "$@" -- "$heat"; }

# Usage: expect_captured INDEXES
expect_captured() {
  expect_status 0 omprr list run.omprr --json
  expect_json "[.launches[] | select(.captured).index] == [$1] and (.launches | length) == 6"
}

# Usage: overwrite FILE OFFSET BYTES
overwrite() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

test_every_command_has_help_with_an_example() {
  local command
  for command in record list replay compare dump extract tune check devices flags doctor; do
    expect_status 0 omprr --help
    expect_stdout "^  $command "
    expect_status 0 omprr "$command" --help
    expect_stdout '^Example:'
    expect_stdout "omprr $command"
  done
  expect_status 0 omprr --version
  expect_stdout '^omprr [0-9.]+ \(capture format 2\)$'
}

test_bad_usage() {
  record
  local words
  while read -r -a words; do
    expect_status 2 omprr "${words[@]}"
    [[ -s stderr && ! -s stdout ]] || fail "omprr ${words[*]}"
  done <<'EOF'

frobnicate
list
list run.omprr extra
record
record --nonsense -- true
record --launches 0 -- true
record --launches 5-2 -- true
record --kernel ( -- true
record --device tpu -- true
replay run.omprr --launch -1
replay run.omprr --launch 010
replay run.omprr --launch 6
replay run.omprr --timeout 0
replay run.omprr --repetitions 0
replay run.omprr --device host:x
replay run.omprr --map-kernel a=b
replay run.omprr --image run.omprr
replay run.omprr --image /bin/sh
replay run.omprr --image missing
replay run.omprr -o run.omprr
replay run.omprr -o missing/result.omprr
flags --targets sm90
EOF
  expect_status 2 omprr replay run.omprr --image ""
  expect_status 0 omprr check run.omprr
}

test_the_programs_arguments_are_its_own() {
  expect_status 0 omprr record -- printf '%s|' --help -o -- ''
  [[ $(cat stdout) == '--help|-o|--||' ]]
  expect_status 0 omprr record printf '%s|' --kernel x
  [[ $(cat stdout) == '--kernel|x|' ]]
}

test_launches_and_kernel_choose_what_is_captured() {
  record
  expect_captured 0,1,2,5
  record --launches 2,4-
  expect_captured 1,3,4
  record --launches all --kernel '^diff'
  expect_captured 0,1,2,3,4
  record --kernel 'heat\.c:25'
  expect_captured 5
  OMPRR_KERNEL=diffuse OMPRR_LAUNCHES=5 record
  expect_captured 4
}

test_the_history() {
  record
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches[0] | .kernel == "diffuse_l12" and .line == 12 and (.file | endswith("heat.c"))
    and .origin == "recorded" and .device.backend == "host" and .trip_count == 46 * 46
    and .parameter_count == 2 and .bytes_read == 2 * 48 * 48 * 8 and .seconds > 0
    and (.variables | map([.name, .changed]) == [["old", false], ["next", true]])'
  # Five cells go from 0 to a power of two, which has two bytes that are not 0.
  expect_json '.launches[0].bytes_changed == 10'
  expect_json '.launches[3] | .origin == "seen" and .bytes_read == null and .seconds > 0'
  expect_json '.launches[3].image_hash == (.modules[0].images[] | select(.backend == "host").hash)'
  expect_json '.kernels | map([.launches, .captured]) == [[5, 3], [1, 1]]'
  expect_status 0 omprr list run.omprr
  expect_stdout '^ +3  diffuse_l12 +heat.c:12 .* seen$'
  expect_stdout '^diffuse_l12 +heat.c:12 +5 +3 '
}

test_replaying_nothing_is_never_success() {
  record
  expect_status 3 omprr replay run.omprr --kernel nothing
  expect_stderr 'nothing to verify'
  expect_status 3 omprr replay run.omprr --launch 3 --json
  expect_stderr "launch 3 was not captured; record again with --kernel '.diffuse_l12.' --launches 4"
  expect_json '.launches == [] and .verified == 0'
  record --launches none
  expect_stderr 'nothing to replay'
  expect_status 3 omprr replay run.omprr
}

test_a_missing_device() {
  record
  expect_status 3 omprr replay run.omprr --device 'host:7'
  expect_stderr "no device matches 'host:7'"
  expect_status 0 omprr replay run.omprr --device 'CUDA:99;cpu' --json
  expect_json '.device | .backend == "host" and .simulated == false'
}

test_devices() {
  expect_status 0 omprr devices
  expect_stdout '^host:0 +x86_64 '
  expect_status 0 omprr devices --json
  expect_json '.devices[0].backend == "host" and all(.unavailable[]; .reason != "")'
}

test_files_that_are_no_captures() {
  record
  : >empty.omprr
  echo 'some text, long enough for a header' >foreign.omprr
  cp run.omprr newer.omprr
  overwrite newer.omprr 8 '\x03'
  mkdir folder.omprr
  mkfifo pipe.omprr
  local command
  for command in list check replay; do
    expect_status 2 omprr "$command" missing.omprr
    expect_stderr 'missing.omprr: No such file'
    expect_status 2 omprr "$command" empty.omprr
    expect_stderr 'empty.omprr: the file is empty'
    expect_status 2 omprr "$command" foreign.omprr
    expect_stderr 'foreign.omprr: not an omprr capture'
    expect_status 2 omprr "$command" newer.omprr
    expect_stderr 'newer.omprr: .*format version 3, newer than version 2'
    expect_status 2 omprr "$command" folder.omprr
    expect_status 2 omprr "$command" pipe.omprr
  done
}

test_damage_is_reported_and_what_is_intact_is_used() {
  record
  head -c -3 run.omprr >cut.omprr
  expect_status 2 omprr check cut.omprr
  expect_stderr 'cut.omprr: damaged at byte [0-9]+: the file is cut short'
  expect_status 2 omprr replay cut.omprr --json
  expect_verdicts identical identical identical identical

  overwrite run.omprr 2000 'damage'
  expect_status 2 omprr check run.omprr
  expect_stderr 'damaged at byte [0-9]+: .*checksum'
  expect_status 2 omprr replay run.omprr
}

test_a_run_that_fails_to_start_destroys_nothing() {
  record
  cp run.omprr saved
  expect_status 2 omprr record -o run.omprr -- ./missing
  expect_stderr './missing: cannot run: No such file'
  expect_status 1 omprr record -o run.omprr -- false
  cmp saved run.omprr

  cp "$heat" heat
  expect_status 2 omprr record -o heat -- ./heat
  cmp "$heat" heat
}

test_a_signal_reaches_the_program() {
  omprr record -- sh -c 'trap "exit 7" TERM; : >ready; for i in 1 2 3 4 5 6 7 8 9; do sleep 1; done' 2>stderr &
  until [[ -e ready ]]; do sleep 0.05; done
  kill -TERM $!
  expect_status 7 wait $!
}

test_output_that_cannot_be_written_is_an_error() {
  record
  expect_status 2 sh -c 'omprr replay run.omprr --json >/dev/full'
}

run_tests
