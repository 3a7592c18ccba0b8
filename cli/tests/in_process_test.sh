#!/usr/bin/env bash
# `omprr replay --in-process`, alone and under gdb.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/cli/tests
export XDG_CACHE_HOME=$TEST_TMPDIR/cache

record() { expect_status 0 omprr record -o run.omprr --device host -- "$@"; }
replay() { expect_status "$1" omprr replay run.omprr --in-process "${@:2}"; }
expect_runs() { [[ $(grep -c 'one run' stderr) == "$1" ]] || fail "not $1 runs"; }

# Usage: debug OPTIONS <COMMANDS. Any fork stops omprr short of its verdict.
debug() {
  printf '%s\n' 'set startup-with-shell off' 'set breakpoint pending on' 'catch fork' 'catch vfork' "$(cat)" >commands
  expect_status 0 gdb -nx -batch -iex 'set debuginfod enabled off' -x commands \
    --args omprr replay run.omprr --in-process "$@"
  if grep -E 'Catchpoint.*forked' stdout; then fail "it forked"; fi
}

test_gdb_stops_at_a_source_line() {
  record "$here/debuggee"
  local line
  line=$(grep -n 'The breakpoint' "$here/debuggee.cc" | cut -d: -f1)
  debug --launch 1 <<EOF
directory $here
break debuggee.cc:$line if i == 5
run
print square
print squares
continue
EOF
  expect_stdout "Breakpoint 3, .* at .*debuggee.cc:$line"
  expect_stdout "^$line.*squares\[i\] = square;"
  expect_stdout '^[$]1 = 125$'
  expect_stdout '^[$]2 = .*\{100, 101, 104, 109, 116, 0, 0, 0\}'
  expect_stdout '^launch 1 .* identical'
  expect_stdout 'exited normally'
}

test_a_gpu_gets_one_launch_and_no_fork() {
  record "$data/corpus/heat"
  local backend
  for backend in cuda hsa; do
    OMPRR_SIM_LOG=$backend.log debug --launch 0 --simulate --device $backend <<<run
    expect_stdout '^launch 0 .* identical \(simulated\)'
    expect_stdout 'exited normally'
    [[ $(grep -c diffuse $backend.log) == 1 ]]
  done
}

test_it_runs_as_often_as_asked() {
  record "$here/debuggee"
  replay 0 --launch 1 --json
  expect_verdicts identical
  expect_runs 1
  replay 0 --launch 1 --repetitions 3
  expect_runs 3
  replay 1 --launch 1 --image "$here/debuggee_edited" --json -o result.omprr
  expect_verdicts different
  expect_runs 1
  expect_status 1 omprr compare run.omprr result.omprr
  replay 1 --launch 1 --image "$here/debuggee_edited" --repetitions 3
  expect_runs 3
}

test_the_image_outlives_the_process() {
  record "$here/debuggee"
  OMPRR_IMAGE_DIR=new/images replay 0 --launch 1
  grep -q __omp_offloading new/images/omprr-image-*.so
  replay 0 --launch 1
  cmp new/images/*.so "$XDG_CACHE_HOME/omprr/images/$(basename new/images/*.so)"
  OMPRR_IMAGE_DIR=run.omprr/images replay 3 --launch 1
  expect_stdout 'set OMPRR_IMAGE_DIR'
}

test_the_users_tool_settings_apply() {
  record "$data/corpus/heat"
  OMP_DISPLAY_ENV=true OMP_SCHEDULE=guided replay 0 --launch 0
  expect_stderr "OMP_TOOL='enabled'"
  expect_stderr "OMP_SCHEDULE='static'"
}

test_a_race_a_fault_and_a_stray_write() {
  local trouble=$data/replayer/tests/trouble
  record "$trouble" reads_clock
  replay 1 --launch 1 --repetitions 2 --json
  expect_verdicts nondeterministic
  record "$trouble" overrun
  replay 3 --launch 1
  expect_stdout '8 bytes past the end of y'
  expect_status 139 omprr record -o run.omprr -- "$trouble" wild
  debug --launch 1 <<<run
  expect_stdout 'SIGSEGV'
  expect_stdout 'at .*trouble.c:'
}

test_a_fault_on_a_gpu_is_a_verdict() {
  local backend
  for backend in cuda hsa; do
    omprr record -o run.omprr --simulate --device $backend -- "$data/replayer/tests/gpu_subject" fault &>/dev/null || true
    replay 3 --launch 1 --simulate --json
    expect_verdicts failed
  done
}

test_bad_usage() {
  record "$here/debuggee"
  replay 2
  expect_one_message '--in-process runs one launch, but 3 are selected'
  replay 2 --launch 1 --timeout 5
}

run_tests
