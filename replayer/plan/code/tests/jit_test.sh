#!/usr/bin/env bash
# Programs built with -fopenmp-target-jit, on the simulated GPUs.
# shellcheck source=replayer/plan/code/tests/common.sh
source replayer/plan/code/tests/common.sh

# libomptarget's JIT runs these two from PATH. The simulator needs a cubin that
# carries its PTX.
tools=$TEST_TMPDIR/tools
mkdir "$tools"
ln -s "$llvm/lld" "$tools/lld"
printf '#!/bin/sh\nexec "%s" -lineinfo "$@"\n' "$cuda/ptxas" >"$tools/ptxas"
chmod +x "$tools/ptxas"
PATH=$tools:$PATH

test_state_is_captured_and_replays() {
  local -A other=([hsa]=cuda [cuda]=hsa)
  local backend
  for backend in hsa cuda; do
    record "$backend" jit
    [[ $(paste -s -d' ' stdout) == "5 27 63" ]] || fail "the program's results changed"
    if grep -v '^omprr: ' stderr; then fail "libomptarget complained"; fi
    expect_status 0 omprr list run.omprr --json
    expect_json '.modules[0].images | all(.form == "bitcode") and (map(.architecture) | sort == ["gfx90a", "sm_90"])'
    replay 0
    expect_verdicts identical identical identical identical
    expect_note 'bitcode compiled by .*clang-19 at -O3'
    replay 0 --relocate --launch 2 --device "${other[$backend]}"

    # The edit to this kernel shows only in a static variable.
    replay 1 --image "$here/edited_jit" --launch 2
    expect_json '[.launches[0].differences[].variable] == ["next.counter"]'
    expect_swap_found --image "$here/edited_jit"
  done
}

test_every_level_replays() {
  local backend level
  for backend in hsa cuda; do
    record "$backend" jit
    for level in 0 1 2; do
      replay 0 --opt-level "$level"
      expect_note "at -O$level"
    done
  done
}

test_the_level_reaches_the_compiler_and_the_result() {
  printf '#!/bin/sh\necho "$@" >>"%s"\nexec clang-19 "$@"\n' "$PWD/calls" >clang
  chmod +x clang
  export OMPRR_CLANG=$PWD/clang
  LIBOMPTARGET_JIT_OPT_LEVEL=2 record hsa jit
  replay 0 --launch 0
  expect_note 'at -O2'
  replay 0 --opt-level 1 -o result.omprr
  expect_status 0 omprr replay --simulate result.omprr
  [[ $(grep -o ' -O[0-3] ' calls | tr -d ' \n') == -O2-O1-O1 ]] || fail "the calls were: $(cat calls)"

  rm calls
  expect_status 0 omprr list run.omprr
  expect_status 0 omprr check run.omprr
  expect_status 0 omprr compare run.omprr result.omprr --html report.html
  [[ ! -e calls ]] || fail "a command that only reads ran the compiler"
}

test_a_launch_that_changed_nothing_needs_other_inputs_at_another_level() {
  record hsa jit
  replay 0 --launch 3
  replay 0 --launch 3 --opt-level 1
  expect_stdout 'judged on derived inputs'
}

test_machine_code_and_bitcode_replace_each_other() {
  record hsa jit
  replay 0 --image "$here/original" --device host
  record host original
  replay 0 --image "$here/jit" --device hsa
}

test_a_new_initialiser_is_used() {
  compile gfx90a -O2 -fopenmp-target-jit -DFIRST_SCALE=4 -o rescaled
  record hsa jit
  replay 1 --image rescaled --launch 1
  expect_note 'the initialiser of scale changed'
}

test_vtables_replay() {
  local backend
  for backend in hsa cuda; do
    record "$backend" virtual_calls_jit
    replay 0 --relocate
  done
}

test_without_a_compiler_it_says_so() {
  record hsa jit
  mkdir scratch
  export TMPDIR=$PWD/scratch
  OMPRR_CLANG=no-such-clang replay 3
  expect_verdicts failed failed failed failed
  expect_reason 'cannot compile the bitcode of jit for gfx90a: no Clang is installed'
  OMPRR_CLANG=/bin/false replay 3
  expect_reason '/bin/false failed'
  OMPRR_CLANG=/bin/false replay 3 --image "$here/original"
  expect_verdicts incomplete incomplete incomplete incomplete
  [[ -z $(ls scratch) ]] || fail "temporary files were left"
}

test_replaced_bitcode_is_doubted() {
  compile gfx90a -O2 -fopenmp-target-jit -DSTEP=2 -o other
  "$llvm/clang-offload-packager" other --image=file=other.bc,kind=openmp
  # Kernels' symbols hold the source's inode, so a cached build would not do.
  compile gfx90a -O2 -fopenmp-target-jit -o own
  LIBOMPTARGET_JIT_REPLACEMENT_MODULE=other.bc expect_status 0 omprr record --simulate -o run.omprr -- ./own
  replay 3
  expect_reason 'LIBOMPTARGET_JIT_REPLACEMENT_MODULE'
}

run_tests
