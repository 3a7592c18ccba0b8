#!/usr/bin/env bash
# What becomes of a finding in each command and report.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
bugs=$data/corpus/bugs
export OMP_NUM_THREADS=1

# Usage: record PROGRAM OPTION...
record() {
  ln -sfn "$data/corpus" corpus
  expect_status 0 omprr record -o run.omprr --launches all "${@:2}" -- "$bugs/$1"
}

# Usage: line_of FILE TEXT
line_of() { grep -n -F -m 1 -- "$2" "$bugs/$1" | cut -d: -f1; }

test_a_plain_replay_says_what_it_did_not_try() {
  record races --simulate --device cuda --kernel Tally
  expect_status 0 omprr replay run.omprr --simulate
  expect_stdout '^note: .*one schedule.*--sanitize'
}

test_a_race_has_both_accesses() {
  record races --simulate --device cuda --kernel Tally
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_verdicts identical
  expect_json "(.findings[0] | .variable == \"total\" and .launch == 1 and (.accesses
    | all(.line == $(line_of races.cc 'race total')) and any(.kind == \"write\") and .[0].team != .[1].team))"
}

test_findings_reach_every_report() {
  record races --simulate --device hsa --kernel Tally
  local line
  line=$(line_of races.cc 'race total')
  expect_status 1 omprr replay run.omprr --simulate --sanitize -o result.omprr --sarif stdout.sarif
  expect_stdout "races.cc:$line: error: race: total\[0\]"
  expect_stdout '^found 1 error and 0 warnings'
  expect_status 1 omprr compare run.omprr result.omprr --json --junit junit.xml --html report.html --sarif compared.sarif
  expect_json ".findings | length == 1 and .[0].line == $line"
  grep -q "<failure.*races.cc:$line: error: race" junit.xml
  grep -q "races.cc:$line" report.html
  cmp stdout.sarif compared.sarif
  cp compared.sarif stdout
  expect_json ".runs[0].results | length == 1 and (.[0] | .ruleId == \"race\" and .level == \"error\" and
    .locations[0].physicalLocation == {artifactLocation: {uri: \"corpus/bugs/races.cc\"}, region: {startLine: $line}})"
  expect_status 1 omprr explain run.omprr --simulate --sanitize --json
  expect_json "any(.launches[0].causes[]; .kind == \"race\" and .line == $line)"
}

test_a_policy_expects_a_finding_with_a_reason() {
  record races --simulate --device cuda --kernel Tally
  echo 'rule { kernel: "Tally" finding: "race" reason: "only a hint" }' >policy.txt
  expect_status 0 omprr replay run.omprr --simulate --sanitize --policy policy.txt --json -o result.omprr
  expect_json '.findings[0].expected_because == "only a hint"'
  # A result does not carry the policy with it.
  expect_status 1 omprr compare run.omprr result.omprr
  expect_status 0 omprr compare run.omprr result.omprr --policy policy.txt
  echo 'rule { finding: "out_of_bounds" reason: "another kind" }' >policy.txt
  expect_status 1 omprr replay run.omprr --simulate --sanitize --policy policy.txt
  echo 'rule { finding: "race" variable: "other" reason: "another variable" }' >policy.txt
  expect_status 1 omprr replay run.omprr --simulate --sanitize --policy policy.txt
  echo 'rule { finding: "race" }' >policy.txt
  expect_status 2 omprr replay run.omprr --simulate --sanitize --policy policy.txt
  expect_one_message 'policy.txt:1:.*reason'
}

test_each_kind_says_what_is_needed_to_mend_it() {
  record stale_values --sanitize
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_json '.findings[0] | .device_value == "0" and .host_value == "0.25" and (.remedy | contains("update to(drag)"))'
  record uninitialised --sanitize
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_json '.findings[:2] | map(.text | capture("(?<clause>map\\(.*\\))").clause) == ["map(alloc: bias)", "map(from: sum)"]'
  record overruns --sanitize
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_json '[.findings[] | .distance] == [0, -8, 0, 0, 0, 4000]'
  record unmapped_pointers --sanitize
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_json '.findings[1].remedy | contains("map(to: g.shape.steps[0:N])")'
}

test_an_extract_keeps_what_the_checks_need() {
  record stale_values --sanitize
  expect_status 0 omprr extract run.omprr --launch 1 -o one.omprr
  expect_status 1 omprr replay one.omprr --simulate --sanitize --json
  expect_json '[.findings[].element] == ["edge[9]"]'
}

test_the_cpu_checks_what_it_can_and_says_so() {
  record stale_values --sanitize
  expect_status 1 omprr replay run.omprr --device host --sanitize --json
  expect_json '[.findings[] | .kind + " " + .element] == ["stale_on_device drag", "stale_on_device edge[9]"]'
  expect_json 'any(.remarks[]; contains("leaves out races"))'
}

test_a_plain_capture_says_which_checks_it_lacks() {
  record uninitialised
  expect_status 1 omprr replay run.omprr --simulate --sanitize --json
  expect_json 'any(.findings[]; .variable == "bias") and any(.remarks[]; contains("record --sanitize"))'
}

test_a_fault_has_its_line_without_the_checks() {
  record unmapped_pointers --host-memory never
  local gpu
  for gpu in cuda hsa; do
    expect_status 3 omprr replay run.omprr --simulate --device "$gpu"
    expect_stdout "unmapped_pointers.cc:$(line_of unmapped_pointers.cc 'unmapped_pointer gain')"
  done
}

test_hashes_say_that_they_hide_new_memory() {
  record uninitialised --hashes
  expect_stderr 'fills new device memory with zeros.*--sanitize'
  mv run.omprr cleared.omprr
  record uninitialised --hashes --sanitize
  if grep -q zeros stderr; then fail "it warned of what it did not do"; fi
  expect_status 2 omprr compare --runs cleared.omprr run.omprr
  expect_one_message 'record both with it'
}

run_tests
