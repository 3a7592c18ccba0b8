#!/usr/bin/env bash
# Recording must never change what a program does. Usage: guest_test.sh GUEST
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
guest=$data/$1

record() { expect_status 0 omprr record -o run.omprr --launches all -- "$guest" "$@"; }

# Usage: expect_replays CAPTURE LAUNCHES
expect_replays() {
  expect_status 0 omprr replay "$1" --json
  expect_json ".verified == $2 and .total == $2"
}

test_output_and_exit_status_are_the_programs() {
  expect_status 42 omprr record -o run.omprr -- "$guest" exits 42
  [[ $(cat stdout) == "total 1" && $(head -n 1 stderr) == goodbye ]]
  expect_one_message 'wrote run.omprr: 1 launch of 1 kernel, 1 captured'
  [[ $(stat -c %a run.omprr) == 600 ]]
}

test_only_openmp_variables_are_stored() {
  SECRET_TOKEN=hunter2 OMP_NUM_THREADS=2 record exits 0
  expect_status 0 omprr list run.omprr --json
  expect_json '.environment | index("OMP_NUM_THREADS=2") and all(test("^(OMP_|KMP_|LIBOMP)"))'
}

test_launches_from_exit_handlers() {
  record launches_at_exit
  expect_replays run.omprr 2
}

test_a_forked_child_has_its_own_capture() {
  record forks
  expect_replays run.omprr 2
  expect_replays run.[0-9]*.omprr 1
}

test_exec_does_not_replace_the_capture() {
  record execs
  expect_replays run.omprr 2
  expect_replays run.[0-9]*.omprr 1
}

test_a_wrapper_script_that_runs_the_program_twice() {
  # shellcheck disable=SC2016 # The inner shell expands it.
  expect_status 0 omprr record -o 'run-%p 100%%.omprr' -- sh -c '"$0" exits 0 && "$0" exits 0' "$guest"
  local files=(run-*' 100%.omprr')
  ((${#files[@]} == 2))
  expect_replays "${files[1]}" 1
}

test_a_new_run_replaces_the_old_capture() {
  record launches_at_exit
  record exits 0
  expect_replays run.omprr 1
  [[ $(echo ./*.omprr) == ./run.omprr ]]
}

test_a_change_of_directory() {
  record changes_directory
  expect_replays run.omprr 1
}

test_errno_dlerror_and_descriptors_are_left_alone() {
  expect_status 0 "$guest" keeps_errno_and_descriptors
  record keeps_errno_and_descriptors
}

test_the_programs_own_file_is_never_written_to() {
  record takes_every_descriptor
  expect_one_message 'recording stopped: .*the program closed the file'
  [[ ! -s own.txt ]]
}

test_an_unwritable_path_stops_only_the_recording() {
  expect_status 0 omprr record -o missing/run.omprr -- "$guest" large
  expect_stdout '^[0-9]+$'
  expect_one_message 'missing/run.omprr: cannot create: No such file'
}

test_a_device_is_no_place_for_a_capture() {
  local path
  for path in /dev/null /dev/full; do
    expect_status 0 omprr record -o "$path" -- "$guest" large
    expect_stdout '^[0-9]+$'
    expect_one_message "$path: not a regular file"
  done
}

test_the_launches_before_the_disk_filled_replay() {
  (
    ulimit -f 2600 # Room for two of the three launches.
    record large
  )
  expect_one_message 'File too large'
  expect_status 3 omprr replay run.omprr --json
  expect_verdicts identical identical incomplete
}

test_overlapping_work_stays_out_of_a_snapshot() {
  record overlaps
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches | length == 340 and all(.captured)'
  local kernel
  kernel=$(jq -r '.kernels[] | select(.launches == 40).kernel' stdout)
  expect_status 0 omprr replay run.omprr --kernel "$kernel"

  # The other thread's launches now pass straight through.
  expect_status 0 omprr record -o run.omprr --launches all --kernel "$kernel" -- "$guest" overlaps
  expect_status 0 omprr replay run.omprr
  expect_stdout 'verified 40 of 340 launches'
}

test_a_word_amid_untouched_memory_is_an_input() {
  expect_status 0 omprr record -o run.omprr --launches 2 -- "$guest" writes_sparsely
  expect_status 0 omprr replay run.omprr --json
  expect_json '.verified == 1 and .launches[0].index == 1'
}

test_kernels_that_wait_for_each_other_do_not_deadlock() {
  OMPRR_PATIENCE=0.2 record kernels_wait_for_each_other
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches | length == 2 and all(.finished and .caveats[0].kind == "overlapped")'
  expect_status 3 omprr replay run.omprr --timeout 0.2
}

test_device_chooses_the_default_for_every_thread() {
  expect_status 0 omprr record -o run.omprr --device cpu:2 -- "$guest" prints_devices
  [[ $(cat stdout) == $'device 2\ndevice 2' ]]
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches | map(.device.index) == [2, 2]'
  expect_replays run.omprr 2
}

test_a_missing_device_is_not_replaced_by_another() {
  OMP_TARGET_OFFLOAD=default expect_status 0 omprr record -o run.omprr --device cuda -- "$guest" exits 0
  expect_stderr "no device matches 'cuda'"
  expect_status 3 omprr replay run.omprr
}

test_an_unknown_abi_passes_through_with_one_warning() {
  record from_the_future
  [[ $(grep -c 'version 99 of libomptarget' stderr) == 1 ]]
  expect_replays run.omprr 1
}

test_a_program_that_launches_nothing_is_told_so() {
  echo precious >run.omprr
  record idle
  expect_stderr 'nothing was recorded: the program launched no kernel'
  expect_stderr 'run.omprr is from an earlier run'
  [[ $(cat run.omprr) == precious ]]
}

test_a_fallback_to_the_host_is_never_silent() {
  OMP_TARGET_OFFLOAD=disabled record exits 0
  expect_stderr 'a target region fell back to the host'
  expect_status 0 omprr list run.omprr
  expect_stdout '0 captured, 1 fell back to the host'
  expect_status 3 omprr replay run.omprr
  expect_stderr 'nothing to verify: launch 0 fell back to the host'
}

test_disabled_tools_are_explained() {
  OMP_TOOL=disabled record exits 0
  expect_stderr 'OMP_TOOL is not .disabled.'
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches[0].caveats | map(.kind) == ["unseen_allocations"]'
  expect_status 3 omprr replay run.omprr
}

test_launches_after_a_hard_pause_prove_nothing() {
  record pauses hard
  [[ $(grep -c 'no allocations after a hard pause' stderr) == 1 ]]
  expect_status 0 omprr list run.omprr --json
  expect_json '[.launches[].caveats | map(.kind)] == [[], ["unseen_allocations"], ["unseen_allocations"]]'
  local name
  for name in one other; do
    expect_status 0 omprr record --hashes -o "$name.omprr" -- "$guest" pauses hard
  done
  expect_status 3 omprr compare --runs one.omprr other.omprr
  grep -q omp_pause_hard stdout stderr
}

test_a_soft_pause_does_no_harm() {
  record pauses soft
  expect_one_message 'wrote run.omprr'
  expect_replays run.omprr 3
}

test_a_thread_is_cancelled_only_where_the_program_allows_it() {
  record cancels_between_kernels
  expect_replays run.omprr 2
  expect_status 0 omprr record -o run.omprr --launches 2 -- "$guest" cancels_between_kernels
  expect_one_message '2 launches of 1 kernel, 1 captured'
}

test_a_thread_that_is_cancelled_in_its_kernel_holds_up_no_other() {
  local kernel
  for kernel in . add; do
    expect_status 0 omprr record -o run.omprr --kernel "$kernel" -- "$guest" cancels_in_a_kernel
    expect_stderr 'launch 0 did not finish'
    expect_status 0 omprr replay run.omprr --launch 1
  done
}

test_guard_pages_inside_an_allocation() {
  record has_guard_pages
  expect_replays run.omprr 4
  expect_status 0 omprr record -o run.omprr --hashes -- "$guest" has_guard_pages
}

test_a_program_that_clears_its_environment() {
  record clears_its_environment
  expect_one_message 'wrote run.omprr: 1 launch'
}

test_a_capture_that_is_being_written_is_unfinished() {
  mkfifo under_way
  omprr record -o run.omprr -- sh -c 'exec "$@" >under_way' sh "$guest" runs_until_stopped 2>recorder.txt &
  trap 'touch stop' EXIT
  cat under_way
  local status command
  while read -r status command; do
    # shellcheck disable=SC2086 # It holds several words.
    expect_status "$status" omprr $command
    if grep -q damaged stdout stderr; then fail "$command"; fi
    [[ $status == 0 ]] || grep -q 'unfinished.*the program still runs' stdout stderr || fail "$command"
  done <<END
0 list run.omprr
3 replay run.omprr
0 replay run.omprr --launch 0 -o result.omprr
0 extract run.omprr --launch 0 -o one.omprr
0 dump run.omprr --launch 0 --var total -o total.npy
3 compare run.omprr result.omprr
2 check run.omprr
END
  touch stop
  wait $!
  expect_status 0 omprr check run.omprr
}

run_tests
