# shellcheck shell=bash
# Sourced by the tests that drive the installed omprr as a user would.
#
# `run_tests` runs each function named test_*, in an empty folder of its own.
# --test_filter=TEXT picks those whose names contain TEXT.
set -euo pipefail

# Bazel starts a test in the folder that holds its data.
data=$PWD
prefix=${OMPRR_TEST_PREFIX:-$(dirname "$(dirname "$(realpath "$data/prefix/bin/omprr")")")}
# Where ./bazelw unpacked Debian's packages, and the PATH that leads to them.
debian=$(realpath "$(type -P clang-19)")
debian=${debian%/usr/lib/llvm-19/*}
export OMPRR_SDK=${debian%/debian}
toolchain_path=$PATH
export PATH="$prefix/bin:$toolchain_path"
export OMP_TARGET_OFFLOAD=mandatory
ulimit -c 0

# These tools fail, hang or crawl with a sanitizer's runtime preloaded.
cmake() { LD_PRELOAD='' command cmake "$@"; }
dd() { LD_PRELOAD='' command dd "$@"; }
jq() { LD_PRELOAD='' command jq "$@"; }

fail() {
  echo "FAILED: $*"
  tail -n 60 stdout stderr 2>/dev/null
  exit 1
}

# Usage: expect_status STATUS COMMAND... Its output goes to ./stdout and ./stderr.
expect_status() {
  local expected=$1 status=0
  shift
  "$@" >stdout 2>stderr || status=$?
  [[ $status == "$expected" ]] || fail "exit status $status, not $expected: $*"
}

# Each takes an extended regular expression.
expect_stdout() { grep -q -E -- "$1" stdout || fail "no '$1' in the output"; }
expect_stderr() { grep -q -E -- "$1" stderr || fail "no '$1' in the messages"; }

expect_one_message() {
  expect_stderr "^omprr: .*$1"
  [[ $(grep -c '^omprr: ' stderr) == 1 ]] || fail "more than one message"
}

# Takes a jq expression that must be true of the output.
expect_json() { jq -e "$1" stdout >/dev/null || fail "not true of the output: $1"; }

# Takes the verdicts of a replay's launches, in order.
expect_verdicts() { expect_json "[.launches[].verdict] | join(\" \") == \"$*\""; }

run_tests() {
  local name status passed=0 failed=0
  for name in $(compgen -A function test_); do
    [[ $name == *${TESTBRIDGE_TEST_ONLY:-}* ]] || continue
    if [[ -v OMPRR_SANITIZER ]] && grep -q -E "^(both|$OMPRR_SANITIZER) $name\$" "$data/bazel/sanitizer_exclusions.txt"; then
      echo "skipped $name"
      continue
    fi
    mkdir "$TEST_TMPDIR/$name"
    # As the condition of an `if`, the test would run without `set -e`.
    set +e
    (
      set -eE
      trap 'echo "FAILED: line $LINENO: $BASH_COMMAND"' ERR
      cd "$TEST_TMPDIR/$name"
      "$name"
    )
    status=$?
    set -e
    if ((status == 0)); then
      echo "ok $name"
      passed=$((passed + 1))
    else
      echo "not ok $name"
      failed=$((failed + 1))
    fi
  done
  ((failed == 0 && passed > 0))
}
