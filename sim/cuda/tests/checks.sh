# shellcheck shell=bash
# Sourced by the shell tests, which run in Bazel's runfiles.

export LD_LIBRARY_PATH=$PWD/sim/cuda OMP_TARGET_OFFLOAD=mandatory
export PATH=$PWD/sim/cuda/tests:$PATH
ulimit -c 0

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: expect_output TEXT COMMAND...
expect_output() {
  local output
  output=$("${@:2}") || fail "${*:2}: exit status $?: $output"
  [[ $output == "$1" ]] || fail "${*:2}: printed '$output', not '$1'"
}

# Usage: expect_failure REGEX COMMAND...
expect_failure() {
  local output
  output=$("${@:2}" 2>&1) && fail "${*:2}: succeeded"
  [[ $output =~ $1 ]] || fail "${*:2}: printed '$output', without '$1'"
}
