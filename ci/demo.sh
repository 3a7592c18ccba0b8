#!/usr/bin/env bash
# Records a program, replays it, then replays a kernel with a planted change.
# Then compares another across three vendors, with and without --reproducible,
# and explains the difference.
set -euo pipefail

export PATH="$PWD/prefix/bin:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp corpus/{heat,heat_changed,contraction,contraction_reproducible} "$work"
mkdir "$work/corpus"
cp corpus/contraction.c "$work/corpus"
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

# Usage: across_vendors PROGRAM STATUS
across_vendors() {
  local backend
  step "Record $1 on the CPU" 0 omprr record -o cpu.omprr --device host -- "./$1"
  for backend in cuda hsa; do
    step "Replay it on the simulated $backend GPU" "$2" \
      omprr replay cpu.omprr --simulate --device "$backend" -o "$backend.omprr" | sed -n '1,3p;$p'
  done
  step "Compare the three" "$2" omprr compare cpu.omprr cuda.omprr hsa.omprr --require cuda,hsa
}

printf '\nNext, corpus/contraction.c on three vendors, built with "omprr flags --reproducible".\n'
across_vendors contraction_reproducible 0
printf '\nNow the same source without those flags. Nothing is planted, and both GPUs are simulated.\n'
across_vendors contraction 1
step "Ask which line, why, and whether it is a bug" 1 omprr explain cpu.omprr --simulate --device cuda
