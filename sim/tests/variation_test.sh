#!/usr/bin/env bash
# Usage: variation_test.sh LIBRARY PROGRAM
set -euo pipefail
LD_LIBRARY_PATH=${1%/*} OMP_TARGET_OFFLOAD=mandatory exec "$2"
