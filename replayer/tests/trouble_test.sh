#!/usr/bin/env bash
# A launch that cannot be replayed gets its true reason, and costs no other.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests

# Usage: record STATUS MODE [FLAG...]
record() { expect_status "$1" omprr record -o run.omprr "${@:3}" -- "$here/trouble" "$2"; }

# Usage: expect_reason STATUS REGEX [FLAG...]. It is the second launch's.
expect_reason() {
  expect_status "$1" omprr replay run.omprr --json "${@:3}"
  expect_json ".launches[1].reason | test(\"$2\")"
}

expect_caveats() {
  expect_status 0 omprr list run.omprr --json
  expect_json "[.launches[].caveats[].kind] | join(\" \") == \"$*\""
}

test_a_crash_is_reproduced_and_located() {
  record 139 wild
  expect_stderr 'launch 1 did not finish; its inputs are captured'
  expect_status 0 omprr check run.omprr
  local place='SIGSEGV at 0x[0-9a-f]+, 68,719,476,736 bytes before the start of y; the recorded launch did not'
  expect_reason 3 "$place"
  expect_verdicts identical failed
  expect_reason 3 "$place" --relocate
}

test_a_fault_without_an_address_is_explained() {
  record 139 invalid_address
  expect_reason 3 'SIGSEGV from a general protection fault'
  expect_verdicts identical failed
}

test_an_uncaptured_crash_is_in_the_history() {
  expect_status 139 omprr record -o run.omprr --kernel healthy -- "$here/trouble" wild
  expect_stderr 'launch 1 did not finish; to capture it, record again with --launches 1'
  expect_status 0 omprr list run.omprr --json
  expect_json '.signal == 11 and (.launches | map(.finished) == [true, false])'
}

test_a_small_overrun_fails_and_the_replay_goes_on() {
  record 0 overrun
  expect_reason 3 'wrote outside its variables, at 0x[0-9a-f]+, 8 bytes past the end of y'
  expect_verdicts identical failed identical
}

test_a_read_outside_the_variables_is_no_difference() {
  record 0 overread
  expect_reason 3 'reads outside its variables'
  expect_verdicts identical incomplete identical
}

test_a_hang_is_reproduced() {
  record 142 hang
  expect_reason 3 'timeout: the kernel did not finish in 0.5 s' --timeout 0.5 --launch 1 --launch 0
}

test_an_abort_is_reproduced() {
  record 134 aborts
  expect_reason 3 'the kernel ended its process with SIGABRT'
}

test_a_killed_program_keeps_its_finished_launches() {
  record 137 killed
  expect_status 0 omprr replay run.omprr

  # With nobody to close the file, it cannot be told from one that was cut.
  expect_status 137 env OMPRR_RECORD=open.omprr LD_PRELOAD="$prefix/lib/libomprr.so" "$here/trouble" killed
  expect_status 3 omprr replay open.omprr --json
  expect_verdicts identical
  expect_stderr 'open.omprr: unfinished'
  expect_status 0 omprr replay open.omprr --launch 0
  expect_status 2 omprr check open.omprr
}

test_a_host_pointer_is_explained() {
  record 0 host_pointer --host-memory never
  expect_caveats host_pointer
  expect_reason 3 'follows a pointer in unmapped to 0x[0-9a-f]+, in host memory that is not mapped'
  expect_verdicts identical incomplete identical
  expect_reason 3 'follows a pointer in unmapped' --relocate
}

test_a_write_through_a_host_pointer_is_never_identical() {
  record 0 host_pointer_in_struct
  expect_reason 3 'follows a pointer in holder'
  record 0 host_pointer_in_struct --host-memory always
  expect_status 0 omprr replay run.omprr
}

test_a_host_pointer_that_is_not_followed_does_no_harm() {
  record 0 unused_host_pointer
  expect_status 0 omprr replay run.omprr
}

test_the_device_heap_replays() {
  record 0 heap
  expect_caveats
  expect_status 0 omprr replay run.omprr
  expect_status 0 omprr replay run.omprr --relocate
}

test_unified_shared_memory_that_is_left_out_is_explained() {
  expect_status 0 omprr record --host-memory never -o run.omprr -- "$here/trouble_unified"
  expect_caveats unified_memory unified_memory
  expect_reason 3 'under unified shared memory, x stays in host memory'
  expect_verdicts incomplete incomplete
}

test_a_kernel_that_hashes_an_address_replays_in_place() {
  record 0 hashes_address
  expect_status 0 omprr replay run.omprr --json
  expect_json 'all(.launches[]; .moved_allocations == 0)'
  expect_reason 3 'matches only at its recorded addresses' --relocate
  expect_json '.launches[1].moved_allocations == 2'
}

test_a_kernel_that_disagrees_with_itself_is_nondeterministic() {
  record 0 reads_clock
  expect_reason 1 'run 2 disagreed with the first'
  expect_verdicts identical nondeterministic identical
}

test_the_recorded_thread_count_is_used() {
  OMP_NUM_THREADS=3 record 0 counts_threads
  expect_stdout '^3 threads$'
  OMP_NUM_THREADS=2 OMP_THREAD_LIMIT=2 expect_status 0 omprr replay run.omprr
}

test_another_libm_is_pointed_out() {
  record 0 none
  GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_1 expect_status 0 omprr replay run.omprr
  expect_stdout '^note: CPU features: recorded with sse2 sse4.1.*, replayed with sse2'
}

test_replay_needs_no_libomptarget() {
  record 0 none
  LD_DEBUG=files expect_status 0 omprr replay run.omprr
  expect_stderr 'file=libomp\.so'
  if grep libomptarget stderr; then fail "libomptarget was loaded"; fi
}

test_a_kernels_output_stays_out_of_the_json() {
  record 0 prints
  expect_status 0 omprr replay run.omprr --json
  expect_verdicts identical identical identical
  expect_stderr '^from the kernel$'
}

run_tests
