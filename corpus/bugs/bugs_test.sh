#!/usr/bin/env bash
# Requires exactly the findings that a source marks, and none once it is fixed.
# Usage: bugs_test.sh SOURCE PROGRAM host|any, where the last says where it can be recorded.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
source_file=$1
program=$(realpath "$2")
recorded_on=$3
export OMP_NUM_THREADS=1

# Usage: record PROGRAM BACKEND
record() {
  ln -sfn "$data/corpus" corpus
  local device=(--device "$2")
  [[ $2 == host ]] || device+=(--simulate)
  expect_status 0 omprr record --sanitize --launches all -o run.omprr "${device[@]}" -- "$1"
}

# A mark may leave out subscripts that depend on the device's geometry.
expect_marked_findings() {
  grep -n -o -E '// (error|warning): .*' "$source_file" | sed -E 's|:// | |; s|:||; s| \(.*||' >marks
  local status=0 severity line kind element
  omprr replay run.omprr --sanitize --simulate --device "$1" --json >stdout 2>stderr || status=$?
  # Warnings alone do not fail it.
  if grep -q ' error ' marks; then ((status == 1)); else ((status != 1)); fi
  while read -r line severity kind element; do
    expect_json "any(.findings[]; (.file | endswith(\"$source_file\")) and .line == $line and .kind == \"$kind\"
      and .severity == \"$severity\" and (.element // \"\" | startswith(\"$element\")))"
  done <marks
  expect_json "(.findings | length) == $(wc -l <marks)"
}

test_finds_each_mistake_in_a_capture_from_the_cpu() {
  record "$program" host
  expect_marked_findings cuda
  expect_marked_findings hsa
}

test_finds_each_mistake_in_a_capture_from_a_gpu() {
  local gpu
  for gpu in cuda hsa; do
    if [[ $recorded_on == any ]]; then
      record "$program" "$gpu"
      expect_marked_findings "$gpu"
    else
      if omprr record --sanitize --launches all -o run.omprr --simulate --device "$gpu" -- "$program" &>stderr; then
        fail "it did not fault on $gpu"
      fi
      expect_status 1 omprr replay run.omprr --sanitize --simulate --json
      expect_json "any(.findings[]; .severity == \"error\" and .line > 0 and .variable != null)"
    fi
  done
}

test_finds_nothing_once_it_is_fixed() {
  local from gpu
  for from in host cuda hsa; do
    record "${program}_fixed" "$from"
    for gpu in cuda hsa; do
      [[ $from == host || $from == "$gpu" ]] || continue
      omprr replay run.omprr --sanitize --simulate --device "$gpu" --json >stdout 2>stderr || true
      expect_json '.findings == [] and .total > 0 and all(.launches[]; .verdict == "identical" or .reason_code == "no_effect")'
    done
  done
}

run_tests
