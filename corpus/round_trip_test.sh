#!/usr/bin/env bash
# Records and replays one corpus program. Usage: round_trip_test.sh PROGRAM BACKEND
# corpus.bzl sets KIND, OTHER_BACKENDS, DIFFERENCE, CAUSE and INCOMPLETE_ON_*.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$(realpath "$1")
backend=$2
read -r -a others <<<"${OTHER_BACKENDS:-}"

device=(--device "$backend")
if [[ $backend != host ]]; then
  device+=(--simulate)
  export OMPRR_SIM_CUDA_DEVICES=0 OMPRR_SIM_HSA_DEVICES=0 "OMPRR_SIM_${backend^^}_DEVICES=2"
fi

# Under the stock libomptarget alone.
run_plain() {
  if [[ $backend == host ]]; then
    expect_status 0 ./program
    return
  fi
  # If there is a CPU image, its four devices come first.
  local first=0
  if [[ ${HAS_CPU_IMAGE:-true} == true ]] && grep -q -a x86_64-pc-linux-gnu program; then first=4; fi
  if [[ $program == */unified_* ]]; then local -x HSA_XNACK=1 OMPRR_SIM_CUDA_HOST_ACCESS=1; fi
  LD_LIBRARY_PATH=$prefix/lib/omprr/sim OMP_DEFAULT_DEVICE=$first expect_status 0 ./program
}

record() {
  expect_status 0 omprr record -o run.omprr --launches all "${device[@]}" "$@" -- ./program
}

expect_all_identical() {
  expect_status 0 omprr replay run.omprr "${device[@]:2}" --json "$@"
  expect_json ".verified == .total and .total > 0 and .device.backend == \"$backend\""
  expect_nothing_approximate
}

# A simulator cannot know the last bits of these, so a match would say nothing
# about hardware.
expect_nothing_approximate() {
  [[ $KIND == exact ]] || return 0
  expect_json '.device.backend != "cuda" or all(.launches[]; .approximate_instructions == [])'
}

# Usage: replay_on BACKEND OPTION... Sets `status`.
replay_on() {
  status=0
  OMPRR_SIM_CUDA_DEVICES=2 OMPRR_SIM_HSA_DEVICES=2 \
    omprr replay run.omprr --simulate --json --device "$@" >stdout 2>stderr || status=$?
  expect_json ".device.backend == \"$1\" and .total > 0 and (.launches | length) == .total"
}

expect_exact_on() {
  replay_on "$1"
  local reason=INCOMPLETE_ON_$1
  if [[ -v $reason ]]; then
    ((status == 3)) || fail "exit status $status on $1, which is declared incomplete"
    expect_json "all(.launches[]; .verdict == \"identical\"
      or (.verdict == \"incomplete\" and (.reason | contains(\"${!reason}\"))))"
  else
    ((status == 0)) || fail "exit status $status on $1"
    expect_json 'all(.launches[]; .verdict == "identical")'
  fi
  expect_nothing_approximate
}

expect_diagnosis_on() {
  replay_on "$1"
  # Two GPUs may agree. The CPU and a GPU must not.
  if [[ $backend != host && $1 != host ]] && ((status == 0)); then return; fi
  ((status == 1)) || fail "exit status $status on $1"
  expect_json 'all(.launches[]; .verdict == "identical" or .verdict == "different")'
  expect_json "[.launches[].differences[]]
    | length > 0 and all(.kind == \"$DIFFERENCE\")"
  [[ $backend == host && -n $CAUSE ]] || return 0
  expect_status 1 omprr explain run.omprr --simulate --device "$1" --json
  expect_json "[.launches[].causes[]] | length > 0 and all(.kind == \"$CAUSE\" and .confirmed)"
}

# What the simulated driver saw, without addresses, in an order that threads
# cannot change. Bytes that a kernel does not declare mean nothing.
launches_in() {
  jq -c --arg toolchain "${TOOLCHAIN:-}" 'select(.kernel | startswith("__omp_offloading"))
    | .globals |= .__omp_rtl_device_environment
    | .parameters |= map(select(.name != "padding"))
    # LLVM 23 passes the launch environment last, and that ends in padding.
    | if $toolchain == "clang23" then .parameters |= [.[-1] | .contents |= .[:3]] + .[:-1] else . end
    # Flang leaves the upper half of a short number as it finds it.
    | if $toolchain == "flang22" then .parameters[1:][].value = "" else . end
    | .parameters |= [(.[0] | .pointer // .value, .contents), (.[1:][].value | sub("^0x0000[257].*"; "address"))]' "$1" | sort
}

expect_the_same_through_liboffload() {
  OMPRR_SIM_LOG=offload.log expect_status 0 omprr replay run.omprr --simulate --device offload --json
  expect_json ".verified == .total and .device.backend == \"offload\" and .device.vendor_backend == \"$backend\""
  expect_json "[.launches[].geometry] == $(cat geometry)"
  diff plain <(launches_in offload.log)
  # Constructors run once.
  [[ $(wc -l <offload.log) == "$(wc -l <replayed.log)" ]]
}

check_round_trip() {
  cp "$program" program
  OMPRR_SIM_LOG=plain.log run_plain
  mv stdout plain.out
  OMPRR_SIM_LOG=recorded.log record
  cmp plain.out stdout
  rm -f program

  expect_status 0 omprr check run.omprr
  expect_status 0 omprr list run.omprr --json
  expect_json "any(.launches[]; .bytes_changed > 0) and all(.launches[]; .device.backend == \"$backend\")"
  jq -c '[.launches[].geometry]' stdout >geometry
  OMPRR_SIM_LOG=replayed.log expect_all_identical
  expect_json "[.launches[].geometry] == $(cat geometry)"
  if [[ $backend != host ]]; then
    expect_json '.device.simulated'
    # The replay's own libraries may lie where a host object did.
    [[ -v OMPRR_SIM_UNHELPFUL || $program == */unified_* ]] || expect_json 'all(.launches[]; .moved_allocations == 0)'
    launches_in plain.log >plain
    [[ $(wc -l <plain) == "$(jq .total stdout)" ]]
    diff plain <(launches_in recorded.log)
    diff plain <(launches_in replayed.log)
    expect_the_same_through_liboffload
  fi

  local other
  for other in "${others[@]}"; do
    if [[ $KIND == exact ]]; then expect_exact_on "$other"; else expect_diagnosis_on "$other"; fi
  done

  expect_all_identical --relocate -o result.omprr
  mv result.omprr run.omprr
  expect_all_identical
}

# Each repetition on a simulator has another schedule. Nothing forces the CPU's.
check_nondeterminism() {
  cp "$program" program
  run_plain
  record
  local gpu
  for gpu in cuda hsa; do
    replay_on "$gpu" --repetitions 8
    ((status == 1)) || fail "exit status $status on $gpu"
    expect_verdicts nondeterministic
  done
  [[ $backend != host ]] || return 0
  replay_on offload --repetitions 8
  expect_verdicts nondeterministic
}

test_replays_as_its_kind_says() {
  if [[ $KIND == nondeterministic ]]; then check_nondeterminism; else check_round_trip; fi
}

test_changes_nothing_but_what_it_can_reach() {
  cp "$program" program
  record --all-memory
  expect_status 0 omprr list run.omprr --json
  expect_json 'all(.launches[].variables[]; .reachable or (.changed | not))'
}

# Only race.c is a wrong program.
test_has_no_false_finding() {
  cp "$program" program
  run_plain
  mv stdout plain.out
  record --sanitize
  [[ $KIND == nondeterministic ]] || cmp plain.out stdout
  omprr replay run.omprr --sanitize "${device[@]}" --json >stdout 2>stderr || true
  if [[ $program == */race && $backend != host ]]; then
    expect_json 'any(.findings[]; .kind == "race" and .line == 12)'
  else
    expect_json '.total > 0 and all(.findings[]; .severity != "error") and all(.launches[]; .reason_code != "not_checked")'
  fi
}

run_tests
