#!/usr/bin/env bash
# Times the maths library of `omprr flags --bitwise` beside glibc's.
set -euo pipefail
export OMP_TARGET_OFFLOAD=mandatory

glibc=$(bench/maths_glibc)
bitwise=$(bench/maths_bitwise)
paste <(echo "$glibc") <(echo "$bitwise") | awk '
  BEGIN { printf "%-22s %8s %8s %6s\n", "nanoseconds a call", "glibc", "bitwise", "ratio" }
  /sum/ { printf "%-22s %17.1f\n", $1, $4; next }
  { printf "%-22s %8.1f %8.1f %6.2f\n", $1, $2, $4, $4 / $2; total += log($4 / $2); ++count }
  END { printf "%-22s %24.2f\n", "geometric mean", exp(total / count) }'
