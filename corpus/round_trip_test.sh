#!/usr/bin/env bash
# Records and replays one corpus program. Usage: round_trip_test.sh PROGRAM BACKEND
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
program=$(realpath "$1")
backend=$2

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
  if grep -q -a x86_64-pc-linux-gnu program; then first=4; fi
  LD_LIBRARY_PATH=$prefix/lib/omprr/sim OMP_DEFAULT_DEVICE=$first expect_status 0 ./program
}

record() {
  expect_status 0 omprr record -o run.omprr --launches all "${device[@]}" "$@" -- ./program
}

expect_all_identical() {
  expect_status 0 omprr replay run.omprr "${device[@]:2}" --json "$@"
  expect_json ".verified == .total and .total > 0 and .device.backend == \"$backend\""
}

# What the simulated driver saw, without addresses, in an order that threads
# cannot change. Bytes that a kernel does not declare mean nothing.
launches_in() {
  jq -c 'select(.kernel | startswith("__omp_offloading"))
    | .globals |= .__omp_rtl_device_environment
    | .parameters |= [(.[0] | .pointer // .value, .contents),
        (.[1:][] | select(.name != "padding") | .value | sub("^0x00002.*"; "address"))]' "$1" | sort
}

test_replays_in_place_and_relocated() {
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
    expect_json '.device.simulated and all(.launches[]; .moved_allocations == 0)'
    launches_in plain.log >plain
    [[ $(wc -l <plain) == "$(jq .total stdout)" ]]
    diff plain <(launches_in recorded.log)
    diff plain <(launches_in replayed.log)
  fi

  expect_all_identical --relocate -o result.omprr
  mv result.omprr run.omprr
  expect_all_identical
}

test_changes_nothing_but_what_it_can_reach() {
  cp "$program" program
  record --all-memory
  expect_status 0 omprr list run.omprr --json
  expect_json 'all(.launches[].variables[]; .reachable or (.changed | not))'
}

run_tests
