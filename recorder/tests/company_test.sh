#!/usr/bin/env bash
# The recorder among other libraries, tools, launchers and runtimes.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/recorder/tests

record() { expect_status 0 omprr record -o run.omprr "$@"; }

test_a_linked_program_records_only_when_asked() {
  expect_status 0 "$here/time_steps"
  expect_stdout '^719400, not recorded$'
  [[ ! -s stderr && $(ls) == $'stderr\nstdout' ]]

  OMPRR_RECORD=run.omprr expect_status 0 "$here/time_steps"
  expect_stdout '^719400, recorded$'
  expect_status 0 omprr list run.omprr --json
  expect_json '[.launches[] | select(.captured) | [.index, .label]] == [[1000, "solve/step <1000>\n"]]'
  expect_json '.launches[1001].label == "solve"'
  expect_status 0 omprr replay run.omprr
  expect_stdout '\[solve/step <1000>\\x0a\]  identical'
  expect_stdout '^verified 1 of 1,200 launches'
}

test_a_launch_like_the_last_has_its_own_entry() {
  record --launches 3 -- "$here/repeats"
  expect_status 0 omprr check run.omprr
  expect_status 0 omprr list run.omprr --json
  expect_json '[.launches[] | [.trip_count, .num_teams, .device.index, .label]] == ([[5, 1, 0, null], [6, 1, 0, null],
    [6, 2, 0, null], [6, 2, 1, null], [6, 2, 1, "inside"], [6, 2, 1, null], [6, 2, 1, null]] | map(., ., .))'
  expect_json '[.launches[] | select(.captured).index] == [2, 18, 19, 20]'
  expect_json '.launches | all(.ordinal == .index + 1 and .finished and .seconds > 0) and map(.start_seconds) == (map(.start_seconds) | unique)'
}

test_a_linked_program_under_omprr_record_is_recorded_once() {
  record -- "$here/time_steps"
  expect_one_message 'wrote run.omprr: 1,200 launches of 1 kernel, 1 captured'
}

test_a_bad_variable_stops_only_the_recording() {
  OMPRR_RECORD=run.omprr OMPRR_LAUNCHES=3-1 expect_status 0 "$here/time_steps"
  expect_stdout 'not recorded'
  expect_one_message "OMPRR_LAUNCHES: cannot read '3-1'"
}

test_kernels_in_a_shared_library() {
  record -- "$here/uses_library"
  expect_status 0 omprr replay run.omprr --relocate --json
  expect_json '.launches | map(.file | sub(".*/"; "")) == ["library.c", "library.c", "uses_library.c", "library.c"]'
  expect_status 0 omprr list run.omprr --json
  expect_json '.launches[2].variables | map([.name, .changed]) == [["library_calls", true]]'
}

test_dlopen_and_dlclose() {
  local library
  for library in libkernels.so libkernels_llvm22.so; do
    expect_status 0 "$here/opens_library" "$here/$library"
    record --launches all -- "$here/opens_library" "$here/$library"
    expect_status 0 omprr replay run.omprr --json
    expect_json '.verified == 4 and .total == 4'
  done
}

two_ranks() {
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TMPDIR=/tmp OMPI_MCA_plm=isolated \
    OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1 \
    expect_status 0 "$@" "$here/ranks"
}

expect_rank_files() {
  [[ $(echo ./*.omprr) == "./$1 ./$2" ]]
  expect_status 0 omprr replay "$1"
  expect_stdout 'verified 1 of 1 launch'
  expect_status 0 omprr replay "$2"
  expect_stdout 'verified 2 of 2 launches'
  rm ./*.omprr
}

test_mpi_ranks_never_share_a_file() {
  two_ranks omprr record -o run.omprr -- mpirun -n 2
  expect_rank_files run.rank0.omprr run.rank1.omprr
  two_ranks mpirun -n 2 omprr record -o run.omprr --
  expect_rank_files run.rank0.omprr run.rank1.omprr
  two_ranks mpirun -n 2 omprr record -o %r-run.omprr --
  expect_rank_files 0-run.omprr 1-run.omprr
}

test_only_the_chosen_ranks_record() {
  two_ranks omprr record -o run.omprr --ranks 1 -- mpirun -n 2
  [[ $(echo ./*.omprr) == ./run.rank1.omprr ]]
}

# The tool must see what it sees without the recorder.
expect_same_tool_output() {
  expect_status 0 "$@" exits 0
  expect_stdout '^tool: 4 devices, 1 loads, 1 kernels, 1 allocations'
  mv stdout plain.out
  record -- "$@" exits 0
  cmp plain.out stdout
  expect_status 0 omprr replay run.omprr
}

test_the_programs_own_ompt_tool() {
  # Where libomptarget finds libomp.so without the recorder's help.
  export LD_LIBRARY_PATH=$debian/usr/lib/llvm-19/lib
  expect_same_tool_output "$here/guest_with_tool"
  OMP_TOOL_LIBRARIES=missing.so:$here/libown_tool.so expect_same_tool_output "$here/guest"
  # shellcheck disable=SC2016 # The inner shell expands them.
  expect_same_tool_output sh -c 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"' "$here/libown_tool.so" "$here/guest"
  # shellcheck disable=SC2016
  expect_same_tool_output sh -c 'LD_PRELOAD="$0 $LD_PRELOAD" exec "$@"' "$here/libown_tool.so" "$here/guest"
}

test_a_tool_that_finalises_itself_early_is_named() {
  record -- "$here/guest_with_tool" stops_its_tool
  expect_stderr 'no allocations after .* called ompt_finalize_tool'
  expect_status 0 omprr list run.omprr --json
  expect_json '[.launches[].caveats | map(.kind)] == [[], ["unseen_allocations"]]'
}

test_a_shared_address_sanitizer() {
  gcc -fsanitize=address -I"$data" "$here/opens_library.c" -o sanitized
  ASAN_OPTIONS=detect_leaks=0 record -- ./sanitized "$here/libkernels.so"
  expect_one_message 'wrote run.omprr: 4 launches'
  expect_status 0 omprr replay run.omprr
}

test_the_programs_own_protobuf_abseil_and_allocator() {
  record -- "$here/own_libraries"
  expect_status 0 omprr replay run.omprr
}

test_the_programs_own_re2() {
  record -- "$here/own_re2"
  expect_status 0 omprr replay run.omprr
  record --kernel 'ma.n' -- "$here/own_re2"
  expect_status 0 omprr replay run.omprr
}

test_the_programs_own_copy_of_the_same_protobuf() {
  LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$debian/usr/lib/x86_64-linux-gnu/libprotobuf.so.32 record -- "$here/guest" exits 0
  expect_status 0 omprr replay run.omprr
}

test_other_offload_runtimes_are_named() {
  gcc -fopenmp -foffload=disable -I"$data" "$data/corpus/heat.c" -o by_gcc
  OMP_TARGET_OFFLOAD=default record -- ./by_gcc
  expect_one_message "nothing was recorded: the program uses GCC's OpenMP runtime"

  # All that the recorder looks for is a library of this name.
  gcc -shared -x c /dev/null -o libnvomp.so
  LD_PRELOAD=$PWD/libnvomp.so record -- "$(type -P true)"
  expect_one_message 'nvc\+\+'
}

test_a_program_without_device_code_is_told_so() {
  record -- true
  expect_one_message 'registered no OpenMP device code'
  [[ ! -e run.omprr ]]
}

test_the_preloaded_library_exports_and_needs_little() {
  expect_status 0 llvm-nm-19 --dynamic --defined-only --just-symbol-name "$prefix/lib/libomprr.so"
  if grep -v -E '^(__tgt_|omp_target_|ompt_start_tool$|omprr_)' stdout; then fail "stray exports"; fi
  expect_status 0 llvm-readelf-19 --needed-libs "$prefix/lib/libomprr.so"
  if grep -E 'protobuf|stdc|libomp|libm\.' stdout; then fail "it needs more than libc"; fi
}

run_tests
