#!/usr/bin/env bash
# Explains seeded kernels, and compares the lines named with those planted.
# Usage: planted_test.sh BACKEND TARGET SEED CAUSES
# shellcheck source=replayer/explain/tests/common.sh
source replayer/explain/tests/common.sh
backend=$1 target=$2 seed=$3 causes=$4

test_the_lines_named_are_those_planted() {
  "$data/replayer/explain/tests/plant_causes" "$seed" "$causes" >planted.c
  compile planted "host,$target" planted.c
  expect_status 0 omprr record -o run.omprr -- ./planted
  expect_status 1 omprr explain run.omprr --simulate --device "$backend" --json
  marked_causes planted.c >marked
  named_causes >named
  local marked named right
  marked=$(wc -l <marked) named=$(wc -l <named) right=$(comm -12 marked named | wc -l)
  echo "planted $marked, named $named, right $right, confirmed $(jq '[.launches[].causes[] | select(.confirmed)] | length' stdout)"
  comm -23 marked named | while IFS=': ' read -r _ line _; do echo "missed: $line: $(sed -n "${line}p" planted.c)"; done
  comm -13 marked named | sed 's/^/wrong: /'
  ((right == named)) || fail "a line was named that is no cause"
  ((right * 100 >= marked * 95)) || fail "more than 5% were missed"
}

run_tests
