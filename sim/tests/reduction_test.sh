#!/usr/bin/env bash
# A reduction across teams ends, with the same bits, under every seed.
# Usage: reduction_test.sh LIBRARY PROGRAM
set -euo pipefail
export LD_LIBRARY_PATH=${1%/*} OMP_TARGET_OFFLOAD=mandatory

expected=$("$2")
for seed in 1 2 3; do
  sums=$(OMPRR_SIM_SEED=$seed "$2")
  if [[ $sums != "$expected" ]]; then
    echo "FAILED: seed $seed gave $sums, not $expected"
    exit 1
  fi
done
