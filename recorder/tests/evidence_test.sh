#!/usr/bin/env bash
# What the recorder notes beside the bytes, for a replay to judge by.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/recorder/tests

# Records, and leaves the capture's facts in ./stdout.
record() {
  expect_status 0 omprr record -o run.omprr "$@"
  expect_status 0 "$here/show_capture" run.omprr
}

# Usage: expect_facts PATTERN LINE... The facts that match are just these.
expect_facts() {
  diff <(grep -E "$1" stdout | sort) <(printf '%s\n' "${@:2}" | sort) || fail "the facts differ"
}

# Usage: on_every_device FUNCTION MODE
on_every_device() {
  local device
  for device in host cuda hsa; do
    record --simulate --device "$device" -- "$here/writers" "$2"
    "$1"
  done
  record -- "$here/writers_llvm22" "$2"
  "$1"
}

test_modules_say_whether_they_are_libraries() {
  record -- "$here/uses_library"
  expect_facts '^(library|executable)' 'executable uses_library' 'library libkernels.so'
}

expect_copies() {
  expect_facts copied_to '0 copied_to attached 0+8' '0 copied_to settings '{8+24,48+8,64+8,96+8}
}

test_copies_to_globals_are_listed() { on_every_device expect_copies copies_to_globals; }

expect_never_written() {
  expect_facts never_written '0 never_written '{output,plain,field,field.values} '1 never_written later'
}

test_memory_that_nothing_wrote_is_marked() {
  # A stale pointer in new memory would make its target count as written.
  export GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=1
  on_every_device expect_never_written allocates
}

expect_nearby() {
  expect_facts nearby '0 nearby p 8+512'
  expect_stdout '^0 caveat before .* p$'
}

test_a_pointer_from_one_has_its_array_nearby() { on_every_device expect_nearby counts_from_one; }

test_a_firstprivate_device_pointer_is_followed() {
  record -- "$here/writers_llvm22" passes_firstprivate
  expect_facts never_written '0 never_written p'
  expect_status 0 omprr replay run.omprr --relocate
}

test_every_way_to_pass_a_host_pointer_gets_a_caveat() {
  local program launch
  for program in "$here"/host_pointers{,_no_pie,_unified,_unified_no_pie,_llvm22_no_pie}; do
    record --launches all --host-memory never -- "$program"
    for launch in {0..20}; do
      expect_stdout "^$launch caveat before (host_pointer|unified_memory) "
    done
    for launch in 0 1 2; do expect_stdout "^$launch caveat before host_pointer parameter y"; done
    grep caveat stdout >stored.txt
    record --hashes --host-memory never -- "$program"
    grep caveat stdout | diff - stored.txt
  done
}

test_every_way_to_pass_a_host_pointer_replays() {
  local program
  for program in "$here"/host_pointers{,_no_pie,_unified,_unified_no_pie,_llvm22_no_pie}; do
    record --launches all --host-memory always -- "$program"
    expect_status 0 omprr replay run.omprr
    expect_status 0 omprr replay run.omprr --relocate
  done
}

test_hashes_are_those_of_the_first_release() {
  expect_status 0 "$here/show_capture" "$here/pointers-0.1.0.omprr"
  mv stdout released.txt
  record --hashes --device host -- "$here/pointers"
  grep ' hash ' stdout | diff - released.txt
  expect_status 0 omprr compare --runs "$here/pointers-0.1.0.omprr" run.omprr
}

test_targets_are_the_same_on_every_device_and_in_every_build() {
  record --hashes --device host -- "$here/pointers"
  grep ' targets ' stdout >host.txt
  record --hashes -- "$here/pointers_llvm22"
  grep ' targets ' stdout | diff - host.txt
  record --hashes --simulate --device hsa -- "$here/pointers"
  grep ' targets ' stdout | diff - host.txt
  # Nothing tells where a cubin's functions are.
  record --hashes --simulate --device cuda -- "$here/pointers"
  grep ' targets ' stdout | grep -v to_function | diff - <(grep -v to_function host.txt)
}

test_targets_tell_apart_where_pointers_lead() {
  local other=0 variable
  record --hashes --device host -- "$here/pointers" 0
  mv stdout usual.txt
  for variable in 'after to_array' 'after to_global' 'after to_text' 'before literal' 'after to_function'; do
    record --hashes --device host -- "$here/pointers" $((other += 1))
    diff <(grep " hash $variable " stdout) <(grep " hash $variable " usual.txt)
    [[ $(grep " targets $variable " stdout) != $(grep " targets $variable " usual.txt) ]] || fail "$variable"
  done
}

run_tests
