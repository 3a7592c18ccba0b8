#!/usr/bin/env bash
# Records a program, replays it, then replays a kernel with a planted change.
set -euo pipefail

export PATH="$PWD/prefix/bin:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp corpus/heat corpus/heat_changed "$work"
cd "$work"

# Usage: step TITLE STATUS COMMAND... Fails unless the command has that status.
step() {
  local title=$1 expected=$2 status=0
  shift 2
  printf '\n# %s\n$ %s\n' "$title" "$*"
  "$@" 2>&1 || status=$?
  if ((status != expected)); then
    echo "demo: expected exit status $expected, got $status" >&2
    exit 1
  fi
}

step "Record the kernels of corpus/heat.c" 0 omprr record -o heat.omprr --device host -- ./heat
step "Show their history" 0 omprr list heat.omprr
step "Delete the program" 0 rm heat
step "Replay them, and verify every output bit" 0 omprr replay heat.omprr
step "Replay a build whose diffusion constant is off by one bit" 1 \
  omprr replay heat.omprr --image heat_changed --launch 0 --launch 5
printf '\nThe planted change was found, and omprr exited with status 1.\n'
