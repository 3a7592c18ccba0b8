#!/usr/bin/env bash
# The shared library as a file: its names, exports, and state across processes.
set -euo pipefail
# shellcheck source=sim/cuda/tests/checks.sh
source sim/cuda/tests/checks.sh

others=$(nm -D --defined-only sim/cuda/libcuda.so | awk '$3 !~ /^cu[A-Z]/ { print $3 }')
extensions=$(printf 'omprr_simulated_%s\n' approximate_instructions check driver fault_address fault_place vary_arithmetic)
[[ $others == "$extensions" ]] || fail "unexpected exports: $others"

expect_output "two copies" probe share
ln -s "$PWD/sim/cuda/libcuda.so" "$TEST_TMPDIR/libcuda.so"
ln -s libcuda.so "$TEST_TMPDIR/libcuda.so.1"
expect_output "one copy" env LD_LIBRARY_PATH="$TEST_TMPDIR" probe share

# A program gets the same addresses in every run, and another can have them.
address=$(probe allocate)
expect_output "$address" probe allocate
cp sim/cuda/tests/probe "$TEST_TMPDIR/replayer"
expect_output "$address" "$TEST_TMPDIR/replayer" reserve "$address"

program=sim/cuda/tests/features_O2
expect_output 16 probe global $program primes
expect_output 4 probe global $program _ZZ10NextTicketE6ticket
expect_failure "error 500" probe global $program NextTicket
expect_failure "sm_90 image cannot run on sm_80" \
  env OMPRR_SIM_CUDA_ARCH=sm_80 probe global $program primes
