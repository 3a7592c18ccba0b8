#!/usr/bin/env bash
# Host memory and the device heap are captured, replayed and compared.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests
program=$here/host_memory
edited=$here/host_memory_edited

record() { expect_status 0 omprr record -o run.omprr "$@"; }

expect_edit_caught() {
  expect_status 0 omprr replay run.omprr "$@"
  expect_status 0 omprr replay run.omprr --relocate "$@"
  expect_status 1 omprr replay run.omprr --image "$edited" --json "$@"
  expect_verdicts different
}

test_each_kind_of_object_replays_on_each_backend() {
  local mode device
  for mode in heap stack global declared virtual; do
    record -- "$program" "$mode"
    for device in host cuda hsa; do expect_edit_caught --simulate --device "$device"; done
  done
}

test_a_capture_holds_objects_with_their_names_and_types() {
  local device
  for device in host cuda hsa; do
    record --simulate --device "$device" -- "$program" heap
    expect_status 0 omprr list run.omprr --json
    expect_json '.launches[0].bytes_read < 1000'
    expect_edit_caught --simulate
    expect_json '.launches[0].differences | map([.variable, .type, .count]) == [["values", "double", 100]]'
  done
  expect_status 0 omprr extract run.omprr --launch 0 -o one.omprr
  expect_status 0 omprr replay one.omprr --simulate --sanitize
}

test_an_mi300a_maps_nothing() {
  HSA_XNACK=1 record --simulate -- "$here/heat_gfx942"
  expect_status 0 omprr replay run.omprr --simulate --json
  expect_json '.verified == 4 and (.device.architecture | startswith("gfx942"))'
  HSA_XNACK=1 record --simulate --host-memory never -- "$here/heat_gfx942"
  expect_status 3 omprr replay run.omprr --simulate --json
  expect_json 'any(.launches[]; .reason_code == "unified_memory")'
}

test_stale_words_on_the_stack_do_not_bring_the_recorder_along() {
  record -- "$program" stack
  expect_status 0 omprr list run.omprr --launch 0 --json
  expect_json '[.launches[0].variables[] | select(.changed).name] == ["values"] and .launches[0].bytes_read < 4000'
}

test_a_virtual_base_is_found_through_the_hosts_vtable() {
  record -- "$program" base
  expect_status 0 omprr replay run.omprr --relocate
  expect_status 0 omprr replay run.omprr --simulate --device cuda
}

test_a_program_may_have_its_own_allocator() {
  expect_status 0 omprr record -o run.omprr -- "$data/replayer/tests/own_allocator"
  expect_status 3 omprr replay run.omprr --json
  expect_json '.launches[0].reason_code == "host_interference"'
}

test_whole_runs_are_compared() {
  local device
  for device in host cuda; do
    expect_status 0 omprr record --hashes --simulate --device "$device" -o "$device.omprr" -- "$program" heap
  done
  expect_status 0 omprr compare --runs host.omprr cuda.omprr
  record --hashes -- "$edited" heap
  expect_status 1 omprr compare --runs host.omprr run.omprr
  expect_stdout 'the cause is the kernel: values$'
}

test_another_threads_write_is_no_difference() {
  HAS_COMPANY=1 record -- "$program" interference
  local device
  for device in host cuda; do
    expect_status 3 omprr replay run.omprr --simulate --device "$device" --json
    expect_json '.launches[0].reason_code == "host_interference"'
  done
}

test_a_kernel_is_not_blamed_for_guessed_bounds() {
  record -- "$program" section
  expect_status 3 omprr replay run.omprr --json
  expect_json '.launches[0].reason_code == "host_bounds_unknown"'
}

test_a_plain_pointer_replays_and_is_still_a_finding() {
  local mode
  for mode in heap stack global; do
    record -- "$here/host_memory_plain" "$mode"
    expect_status 0 omprr replay run.omprr --json
    expect_json 'any(.launches[0].notes[]; contains("values is host memory that is not mapped"))'
    expect_status 1 omprr replay run.omprr --sanitize --json
    expect_json '.findings | map(.kind) == ["unmapped_pointer"]'
  done
}

test_heap_objects_are_compared_by_contents_and_links() {
  record -- "$data/corpus/kernel_heap"
  expect_status 1 omprr replay run.omprr --image "$here/kernel_heap_edited" --json -o edited.omprr
  expect_verdicts different different identical
  expect_json '.launches[0].differences | length == 1 and .[0].type == "long"'
  expect_status 1 omprr compare run.omprr edited.omprr
}

test_a_kernel_may_not_rely_on_new_objects_being_cleared() {
  record -- "$data/corpus/kernel_heap"
  expect_status 0 omprr replay run.omprr --image "$data/corpus/kernel_heap"
  expect_status 1 omprr replay run.omprr --image "$here/kernel_heap_careless" --json
  expect_json '[.launches[].reason_code] | .[0:2] == ["reads_unwritten", "reads_unwritten"]'
  expect_status 3 omprr replay run.omprr --image "$here/kernel_heap_careless" --launch 0 --in-process
}

test_an_arena_in_the_image_is_a_heap_and_no_variable() {
  record --simulate -- "$here/arena"
  expect_status 3 omprr replay run.omprr --simulate --json
  expect_verdicts incomplete identical incomplete
  # Half of it is used each time.
  expect_status 0 omprr replay run.omprr --simulate --launch 1 --repetitions 4
}

test_simulating_a_program_for_no_gpu_is_an_error() {
  expect_status 3 omprr record --simulate -o run.omprr -- "$here/host_memory_plain" heap
  expect_stderr 'every kernel ran on the host'
}

run_tests
