#!/usr/bin/env bash
# Runs self-checking programs under the stock libomptarget on the simulator.
# Usage: offload_test.sh LIBRARY PROGRAM...
set -euo pipefail

library=$1
shift
export LD_LIBRARY_PATH=${library%/*} OMP_TARGET_OFFLOAD=mandatory
export OMPRR_SIM_LOG=$TEST_TMPDIR/launches.jsonl

fail() {
  echo "FAILED: $*"
  exit 1
}

for program in "$@"; do
  for seed in 0 7; do
    rm -f "$OMPRR_SIM_LOG"
    OMPRR_SIM_SEED=$seed "$program" || fail "$program with seed $seed"
    jq -se 'length > 0 and all(.backend == "hsa" and .fault == null)' \
      "$OMPRR_SIM_LOG" >/dev/null || fail "the launch log of $program"
  done
done

LD_PRELOAD="${LD_PRELOAD:-} libLLVM.so.22.1" "$1" || fail "$1 beside LLVM 22"
OMPRR_SIM_HSA_ROCM=5 OMPRR_SIM_HSA_ARCH=gfx90a:sramecc-:xnack+ "$1" ||
  fail "$1 on ROCm 5 with xnack"
if OMPRR_SIM_HSA_DEVICES=0 "$1" 2>/dev/null; then fail "$1 ran with no GPU"; fi

strays=$(nm -D --defined-only "$library" | grep -v -E ' (hsa_|omprr_simulated_)' || true)
[[ -z $strays ]] || fail "the library exports $strays"
