#!/usr/bin/env bash
# The entries that the recorder adds for static variables must not change them,
# though libomptarget writes to every entry under unified memory or zero-copy.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/recorder/tests

# libomptarget's JIT runs these two from PATH. The simulator needs a cubin that
# carries its PTX.
tools=$TEST_TMPDIR/tools
mkdir "$tools"
ln -s "$debian/usr/lib/llvm-19/bin/lld" "$tools/lld"
printf '#!/bin/sh\nexec "%s" -lineinfo "$@"\n' "$OMPRR_SDK/bin/ptxas" >"$tools/ptxas"
chmod +x "$tools/ptxas"
PATH=$tools:$PATH

# Usage: expect_answer PROGRAM LIBRARY DEVICE CAVEATS
expect_answer() {
  expect_status 0 omprr record --simulate --device "$3" -o run.omprr -- "$here/$1" "$here/$2"
  expect_stdout '^42$'
  expect_status 0 omprr list run.omprr --json
  expect_json "[.launches[-1].caveats[].kind] | unique == [$4]"
}

test_a_static_is_captured_beside_unified_memory() {
  expect_answer uses_statics_unified libstatics.so cuda ''
  expect_status 0 omprr replay run.omprr --simulate
}

test_a_static_that_loading_changes_is_given_up_only_under_unified_memory() {
  local library
  for library in libstatics_relocated.so libstatics_constructed.so; do
    expect_answer uses_statics "$library" cuda ''
    expect_answer uses_statics_unified "$library" cuda '"hidden_state"'
  done
}

test_the_jit_beside_unified_memory() {
  expect_answer uses_statics libstatics_jit.so cuda ''
  expect_answer uses_statics_unified libstatics_jit.so cuda '"hidden_state"'
}

test_the_jit_under_zero_copy() {
  expect_answer uses_statics libstatics_jit.so hsa ''
  export OMPRR_SIM_HSA_ARCH=gfx90a:xnack+ OMPX_APU_MAPS=1 HSA_XNACK=1
  expect_answer uses_statics libstatics_jit.so hsa '"hidden_state"'
}

run_tests
