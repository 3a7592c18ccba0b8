#!/usr/bin/env bash
# Kills the recorder, and fills its disk, at POINTS seeded points each. Every
# launch that had finished must still be there. Usage: soak.sh [POINTS]
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
subject=$data/bench/soak/subject
points=${1:-1000}
if [[ ! -v TEST_TMPDIR ]]; then
  TEST_TMPDIR=$(mktemp -d)
  trap 'rm -rf "$TEST_TMPDIR"' EXIT
fi

# Odd seeds go without `omprr record`, which would close the file.
record() {
  local way=$1 seed=$2 status=$3
  rm -f run.omprr
  if ((seed % 2)); then
    expect_status "$status" env LD_PRELOAD="$prefix/lib/libomprr.so" OMPRR_RECORD=run.omprr \
      OMPRR_KERNEL=stir OMPRR_LAUNCHES=all "$subject" "$way" "$seed"
  else
    expect_status "$status" omprr record -o run.omprr --kernel stir --launches all -- "$subject" "$way" "$seed"
  fi 2>/dev/null
}

expect_finished_launches() {
  local seed=$1 launches captured listed identical
  read -r launches captured < <(od -An -tu8 finished)
  ((launches > 0)) || return 0
  omprr list run.omprr >stdout 2>stderr || true
  listed=$(grep -c -E ' (seen|recorded)$' stdout) || true
  ((listed >= launches)) || fail "seed $seed: $listed of $launches launches are listed"
  omprr replay run.omprr >stdout 2>stderr || true
  identical=$(grep -c '^launch .* identical$' stdout) || true
  ((identical >= captured)) || fail "seed $seed: $identical of $captured launches replay"
  ! grep -q -E '^launch .* (different|nondeterministic|failed)$' stdout || fail "seed $seed: a wrong verdict"
  checked=$((checked + 1))
}

test_kills() {
  local seed checked=0
  for ((seed = 1; seed <= points; ++seed)); do
    record kill "$seed" 137
    expect_finished_launches "$seed"
    if [[ $(od -An -tu8 -N8 finished) -gt 0 ]]; then
      expect_status $((seed % 2 ? 2 : 0)) omprr check run.omprr
    fi
  done
  echo "$points kills, $checked of them after a launch had finished"
  ((checked > points / 3))
}

test_full_disks() {
  local seed checked=0
  for ((seed = 1; seed <= points; ++seed)); do
    record full "$seed" 0
    expect_one_message 'recording stopped: .*No space left on device'
    expect_finished_launches "$seed"
    expect_status 2 omprr check run.omprr
  done
  echo "$points full disks, $checked of them after a launch had finished"
  ((checked > points / 3))
}

run_tests
