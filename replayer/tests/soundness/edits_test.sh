#!/usr/bin/env bash
# An edit that changes a program's results never passes, wherever it hides.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests/soundness

record() { expect_status 0 omprr record --simulate --device "${device:-host}" -o run.omprr "${@:2}" -- "$here/edits" "$1"; }

# Usage: expect_replay STATUS CODE FLAG... The code is the last launch's.
expect_replay() {
  expect_status "$1" omprr replay --simulate run.omprr --json "${@:3}"
  expect_json "(.launches[-1].reason_code // \"\") == \"$2\""
}

# Usage: expect_edit STATUS CODE FLAG... `compare` must find what `replay` did.
expect_edit() {
  expect_replay "$@" --image "$here/edits_edited" -o result.omprr
  expect_status "$1" omprr compare run.omprr result.omprr
}

# Usage: expect_runs STATUS MODE
expect_runs() {
  expect_status 0 omprr record --hashes -o old.omprr -- "$here/edits" "$2"
  expect_status 0 omprr record --hashes -o new.omprr -- "$here/edits_new_kernels" "$2"
  expect_status "$1" omprr compare --runs old.omprr new.omprr
}

test_a_changed_initialiser_is_used() {
  local mode device
  for mode in pointer_initialiser constructor other_member; do
    for device in host cuda hsa; do
      record "$mode"
      expect_replay 0 '' --image "$here/edits_rebuilt"
      expect_edit 1 outputs_differ
    done
  done
}

test_an_overwritten_initialiser_has_no_effect() {
  record overwritten
  expect_edit 0 ''
}

test_a_copy_of_the_old_default_leaves_it_open() {
  record old_default
  expect_edit 3 initialiser_ambiguous
}

test_zeros_that_are_no_longer_written() {
  local other
  record boundary
  for other in host cuda hsa; do
    expect_replay 0 '' --image "$here/edits_rebuilt" --device "$other"
    expect_edit 1 leaves_unwritten --device "$other"
  done
  OMPRR_IMAGE_DIR=$PWD expect_replay 3 unwritten_unchecked --image "$here/edits_edited" --in-process
}

test_a_kernel_is_matched_only_within_its_module() {
  expect_status 0 omprr record -o run.omprr -- "$here/twin"
  expect_status 3 omprr replay run.omprr --image "$here/twin" --json
  expect_verdicts identical failed
  expect_status 1 omprr replay run.omprr --image "$here/edited/libtwin.so" --json
  expect_verdicts failed different
}

test_output_through_a_host_pointer() {
  local mode other
  for mode in on_stack on_heap; do
    record "$mode"
    expect_replay 0 ''
    expect_edit 1 outputs_differ
    record "$mode" --host-memory never
    for other in host cuda hsa; do
      expect_replay 3 host_pointer_followed --device "$other"
    done
    expect_edit 3 host_pointer_followed
    expect_runs 3 "$mode"
    # The worker's stack and heap now lie where the program's did.
    expect_status 0 setarch -R omprr record -o run.omprr -- "$here/edits" "$mode"
    expect_status 0 setarch -R omprr replay run.omprr
    expect_status 0 setarch -R omprr record --host-memory never -o run.omprr -- "$here/edits" "$mode"
    expect_status 3 setarch -R omprr replay run.omprr
    expect_stdout 'follows a pointer in y'
  done
}

test_a_dropped_store_through_a_host_pointer() {
  record dropped_host_store
  expect_edit 1 outputs_differ
  record dropped_host_store --host-memory never
  expect_edit 3 host_pointer_followed
  expect_stdout 'the recorded kernel follows a pointer in host'
  expect_runs 3 dropped_host_store
}

test_output_after_a_hard_pause() {
  record hard_pause
  expect_edit 3 unseen_allocations
  expect_runs 3 hard_pause
}

test_a_write_just_past_a_global() {
  local device
  for device in host cuda hsa; do
    record past_a_global
    expect_replay 0 '' --image "$here/edits_rebuilt"
    # It lands in a gap or in the next variable, as the linker pleases.
    if omprr replay --simulate run.omprr --image "$here/edits_edited" >stdout; then fail "it passed on $device"; fi
    expect_stdout 'just past the end of runge_kutta|different'
  done
}

test_an_update_past_the_end_that_one_filler_absorbs() {
  local mode other
  for mode in add_past_the_end min_past_the_end or_past_the_end; do
    record "$mode"
    for other in host cuda hsa; do
      expect_replay 0 '' --image "$here/edits_rebuilt" --device "$other"
      expect_edit 3 stray_write --device "$other"
    done
  done
}

test_a_run_that_ends_badly_after_its_file_is_closed() {
  expect_status 0 omprr record --hashes -o old.omprr -- "$here/edits" late_crash
  expect_status 134 omprr record --hashes -o new.omprr -- "$here/edits_new_kernels" late_crash
  expect_status 0 omprr check new.omprr
  expect_status 3 omprr compare --runs old.omprr new.omprr
  expect_stderr 'new.omprr: the program died of signal 6'
  expect_status 0 omprr record --hashes -o old.omprr -- "$here/edits" late_failure
  expect_status 1 omprr record --hashes -o new.omprr -- "$here/edits_new_kernels" late_failure
  expect_status 3 omprr compare --runs old.omprr new.omprr
  expect_stderr 'new.omprr: the program exited with status 1'
}

test_a_global_that_only_one_build_changes() {
  record lost_global
  expect_edit 3 lost_variable
  expect_runs 3 lost_global
}

test_a_pointer_to_another_array() {
  record stored_pointer
  expect_edit 1 outputs_differ
  expect_runs 1 stored_pointer
}

test_a_file_proves_nothing_about_itself() {
  record stored_pointer
  expect_edit 1 outputs_differ
  expect_runs 1 stored_pointer
  local file
  for file in run result; do
    cp "$file.omprr" copy.omprr
    expect_status 3 omprr compare "$file.omprr" copy.omprr
    expect_status 3 omprr compare "$file.omprr" "$file.omprr"
  done
  cp old.omprr copy.omprr
  expect_status 3 omprr compare --runs old.omprr copy.omprr
  expect_stderr 'hold the same run'
}

test_one_launch_prints_little() {
  record many_variables
  expect_status 1 omprr replay run.omprr --image "$here/edits_edited" -o result.omprr
  expect_stdout '292 more'
  (($(wc -l <stdout) < 50))
  expect_status 1 omprr compare run.omprr result.omprr --junit report.xml
  (($(wc -l <stdout) < 50 && $(wc -c <report.xml) < 10000))
}

run_tests
