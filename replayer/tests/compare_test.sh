#!/usr/bin/env bash
# Policies, and comparisons between devices and between whole runs.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$data/replayer/tests/explained

record() { expect_status 0 omprr record -o run.omprr --device host -- "$program"; }

# Usage: replay_on BACKEND [FLAG...]. It writes BACKEND.omprr.
replay_on() { omprr replay run.omprr --simulate --device "$1" -o "$1.omprr" "${@:2}" >/dev/null || true; }

record_and_replay() {
  record
  replay_on cuda
  replay_on hsa
}

compare() { expect_status "$1" omprr compare run.omprr cuda.omprr hsa.omprr "${@:2}"; }

test_the_matrix_leads_with_the_first_divergence() {
  record_and_replay
  compare 1
  [[ $(head -n 1 stdout) == 'first divergence: launch 1 (fused_l'*') on cuda:0 (simulated), in y (rounding)' ]]
  expect_stdout '^first NaN or infinity: launch 2 \(nan_bits_l.* on host:0, in y\[1\]$'
  expect_stdout '^kernel +source +cuda:0 \(simulated\) +hsa:0 \(simulated\)$'
  expect_stdout '^exact_l[0-9]+ +explained.c:[0-9]+ +identical 1/1 +identical 1/1$'
  expect_stdout '^fused_l.* different 1/1 +different 1/1$'
  expect_stdout 'hint: .omprr explain. finds the line'
  expect_stdout '^verified 3 of 4 launches on 2 devices$'
  if grep -q $'\x1b' stdout; then fail "colour in a file"; fi

  compare 1 --json --junit junit.xml --html report.html
  expect_verdicts identical different identical identical
  expect_json '.launches[1].results | map(.differences[0] | [.kind, .max_ulp]) == [["rounding", 1], ["rounding", 1]]'
  [[ $(grep -c '<failure' junit.xml) == 2 ]]
  grep -q fused_l report.html

  # The order does not matter, and the two GPUs agree with each other.
  expect_status 1 omprr compare hsa.omprr run.omprr
  expect_stdout '^reference: run.omprr'
  expect_status 0 omprr compare cuda.omprr hsa.omprr
}

test_a_run_that_died_does_not_match_one_that_lived() {
  expect_status 0 omprr record --hashes -o lived.omprr -- "$program"
  ABORT=1 expect_status 134 omprr record --hashes -o died.omprr -- "$program"
  expect_status 3 omprr compare --runs lived.omprr died.omprr
  expect_stderr 'died.omprr: the program died of signal 6'
}

test_colour_is_for_terminals() {
  record_and_replay
  local command='omprr compare run.omprr cuda.omprr'
  NO_COLOR='' expect_status 1 script -qec "$command" /dev/null
  expect_stdout $'\x1b\\[31mdifferent'
  NO_COLOR=1 expect_status 1 script -qec "$command" /dev/null
  if grep -q $'\x1b' stdout; then fail "NO_COLOR was ignored"; fi
}

test_it_never_runs_the_code() {
  record_and_replay
  LD_DEBUG=files compare 1
  if grep -E 'libomprr_|libomp\.|/proc/self/fd' stderr; then fail "it loaded code"; fi
}

test_tolerances_apply_to_replay_and_compare_alike() {
  record_and_replay
  printf '\xef\xbb\xbf# Saved on Windows.\r\nrule {\r\n  kernel: "fused"\r\n  variable: "y"\r\n  ulp: 1\r\n}\r\n' >policy
  compare 0 --policy policy --json
  expect_verdicts identical within_tolerance identical identical
  expect_status 0 omprr replay run.omprr --simulate --device hsa --policy policy --json
  expect_verdicts identical within_tolerance identical identical

  echo 'rule { device: "amd" ulp: 0 }' >>policy
  compare 1 --policy policy --json
  expect_json '.launches[1].results | map(.verdict) == ["within_tolerance", "different"]'
}

test_expected_differences_and_skips() {
  record_and_replay
  echo 'rule { kernel: "fused" expect: DIFFERENT reason: "no FMA on the CPU" }' >policy
  compare 0 --policy policy
  expect_stdout 'different, as expected'
  expect_stdout 'expected: no FMA on the CPU'
  expect_status 0 omprr replay run.omprr --simulate --device cuda --policy policy

  echo 'rule { kernel: "fused" skip: true reason: "later" }' >policy
  replay_on cuda --policy policy
  compare 0 --policy policy --json
  expect_verdicts identical skipped identical identical
  expect_status 3 omprr compare run.omprr cuda.omprr

  echo 'rule { skip: true reason: "everything" }' >policy
  compare 3 --policy policy
  expect_status 3 omprr replay run.omprr --policy policy
}

test_nans_are_equal_only_if_the_policy_says_so() {
  record
  local replay=(omprr replay run.omprr --image "${program}_edited" --json)
  expect_status 1 "${replay[@]}" --kernel nan_bits
  expect_json '.launches[0].differences[0].kind == "nan_bits"'
  echo 'rule { nans_equal: true relative: 1 }' >policy
  expect_status 0 "${replay[@]}" --kernel nan_bits --policy policy
  expect_status 1 "${replay[@]}" --kernel overflows --policy policy
  expect_json '.headlines[1] | test("^first NaN or infinity: launch 3 .* in y\\[2\\]$")'
}

test_a_policy_gives_types_where_there_are_none() {
  expect_status 0 omprr record -o run.omprr --device host -- "${program}_lines_only"
  local replay=(omprr replay run.omprr --simulate --device cuda --kernel fused --json --policy policy)
  echo 'rule { ulp: 1 }' >policy
  expect_status 1 "${replay[@]}"
  expect_json '.launches[0].differences[0] | .kind == "untyped" and .type == null'
  echo 'rule { variable: "y" type: "float" }' >>policy
  expect_status 0 "${replay[@]}"
}

test_mistakes_in_a_policy_have_their_place() {
  record_and_replay
  local text place
  while IFS='|' read -r text place; do
    printf '\n%s\n' "$text" >policy
    compare 2 --policy policy
    expect_stderr "^omprr: policy:2:$place"
  done <<'EOF'
rule { ulps: 4 }|[0-9]+: .*"ulps"
rule { ulp: -1 }|13:
rule { type: "real" }|8: unknown type
rule { ulp: 1 relative: -0.5 }|15: a tolerance
rule { expect: DIFFERENT }|8: add a .reason.
rule { kernel: "(" }|8: kernel pattern
rule { device: "tpu" }|8: device selector
EOF
  printf 'rule { ulp: 1 }\nrule { variable: "z" ulp: 9 }\n' >policy
  compare 0 --policy policy
  expect_one_message 'policy:2:1: this rule matched nothing'
}

test_requirements() {
  record_and_replay
  echo 'rule { ulp: 1 }' >policy
  compare 0 --policy policy --require nvidia,hsa
  compare 3 --policy policy --require-hardware
  expect_stderr 'require-hardware: cuda.omprr is simulated'
  expect_status 3 omprr compare run.omprr cuda.omprr --policy policy --require cuda,hsa
  expect_stderr 'require: nothing ran on hsa'
  expect_status 3 omprr compare run.omprr
}

test_shards_are_joined_and_a_missing_one_is_no_pass() {
  record
  local shard
  for shard in 0 1 2; do
    expect_status 0 omprr replay run.omprr --shard "$shard/3" -o "shard$shard.omprr"
  done
  expect_status 0 omprr compare run.omprr shard?.omprr --json
  expect_json '(.columns | length) == 1 and .verified == 4'
  expect_status 3 omprr compare run.omprr shard[01].omprr --json
  expect_verdicts identical identical incomplete identical
  expect_status 3 omprr replay run.omprr --shard 5/6
  expect_status 2 omprr replay run.omprr --shard 4/3
}

test_other_inputs_are_refused() {
  record
  "$data/replayer/tests/flip_input" run.omprr other.omprr x 0
  expect_status 1 omprr replay other.omprr -o result.omprr
  expect_status 2 omprr compare run.omprr result.omprr
  expect_stderr 'result.omprr: the inputs of launch 0 are not those in run.omprr \(x differs\)'
}

test_a_failed_launch_stays_failed() {
  record
  OMPRR_SIM_FAIL=cuLaunchKernel replay_on cuda
  expect_status 3 omprr compare run.omprr cuda.omprr --json
  expect_verdicts failed failed failed failed
}

# Usage: hash_run FILE BACKEND ARGUMENT
hash_run() { expect_status 0 omprr record --hashes --simulate --device "$2" -o "$1" -- "$program" "$3"; }

test_runs_part_where_the_kernel_does() {
  hash_run host.omprr host 0
  hash_run cuda.omprr cuda 0
  expect_status 1 omprr compare --runs host.omprr cuda.omprr --json
  expect_json '.verified == 399 and (.launches[0] | .ordinal == 400 and .cause == "kernel"
    and (.differences | map(.variable)) == ["state.values"])'

  # Its command captures that launch alone, which then shows the cause.
  eval "$(jq -r '.launches[0].record_command' stdout)"
  expect_status 1 omprr replay launch-399.omprr --simulate --device cuda --json
  expect_json '.launches | map([.index, .differences[0].kind]) == [[399, "rounding"]]'
}

test_runs_part_where_the_host_does() {
  hash_run cuda.omprr cuda 0
  hash_run hsa.omprr hsa 0
  expect_status 0 omprr compare --runs cuda.omprr hsa.omprr --require cuda,hsa
  expect_stdout '^verified 1,000 of 1,000 launches on cuda:0 \(simulated\) and hsa:0'
  hash_run hsa.omprr hsa 1
  expect_status 1 omprr compare --runs cuda.omprr hsa.omprr
  expect_stdout 'launch 400 of its kernel'
  expect_stdout 'its inputs differ, so the cause is on the host or in a library: offset$'

  record
  expect_status 2 omprr compare --runs run.omprr hsa.omprr
  expect_status 3 omprr compare cuda.omprr hsa.omprr
  expect_status 3 omprr replay cuda.omprr
}

run_tests
