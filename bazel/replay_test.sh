#!/usr/bin/env bash
# The body of an omprr_replay_test.
# Usage: replay_test.sh PIPELINE MODE BACKEND CAPTURE [OPTION...]
set -euo pipefail

shard=()
if [[ -n ${TEST_TOTAL_SHARDS:-} ]]; then
  touch "$TEST_SHARD_STATUS_FILE"
  shard=(--shard "$TEST_SHARD_INDEX/$TEST_TOTAL_SHARDS")
fi
result=$TEST_UNDECLARED_OUTPUTS_DIR/$3-${TEST_SHARD_INDEX:-0}.omprr
TMPDIR=$TEST_TMPDIR exec "$1" replay "$2" "$3" "$4" "$result" "${shard[@]}" "${@:5}"
