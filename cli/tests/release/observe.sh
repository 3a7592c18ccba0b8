#!/usr/bin/env bash
# Uses an installed omprr, and writes lists of what it offers, one fact a line.
# Usage: observe.sh PREFIX SUBJECT EDITED_SUBJECT FOLDER
set -euo pipefail
here=$(dirname "$(realpath -s "${BASH_SOURCE[0]}")")
prefix=$(realpath "$1") subject=$(realpath "$2") edited=$(realpath "$3") out=$(realpath "$4")
export PATH=$prefix/bin:$PATH LC_ALL=C OMP_TARGET_OFFLOAD=mandatory
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$subject" subject
ln -s "$edited" edited

# Usage: run [NAME=VALUE...] omprr ARGUMENT...
# Prints the exit status and the command, and keeps any JSON in FORM.json.
run() {
  local status=0 form
  env "$@" >stdout 2>stderr || status=$?
  echo "$status $*"
  [[ " $* " == *' --json '* && $* =~ omprr\ ([a-z]+(\ --runs)?) ]] || return 0
  form=${BASH_REMATCH[1]// /}
  cat stdout >>"$form.json"
}

exit_statuses() {
  echo 'rule { expect: DIFFERENT reason: "edited" }' >expects
  echo 'rule { absolute: 10 }' >tolerates
  echo 'rule { kernel: "nothing" ulp: 1 }' >unused
  echo 'rule { kernel: "ReadHostMemory" skip: true reason: "why" }' >skips
  echo 'not a capture' >garbage

  run omprr --help
  run omprr --version
  run omprr
  run omprr nonsense
  run omprr replay --nonsense
  run omprr flags --targets host,sm_90,gfx90a --reproducible
  run omprr flags --targets nonsense
  run omprr devices --json
  run omprr devices --simulate --json

  run OMP_NUM_THREADS=2 omprr record --device host -o host -- ./subject
  run PMI_RANK=0 omprr record --device host -o rank%r -- ./subject
  run omprr record --simulate --device cuda -o cuda -- ./subject
  run omprr record --device host --launches 1 -o caveat -- ./subject caveat
  run omprr record --device host --launches none -o none -- ./subject fail
  run omprr record --device host -o killed -- ./subject signal
  run omprr record --device host --hashes -o hashes -- ./subject
  run omprr record --device host --hashes -o same_hashes -- ./subject
  run omprr record --device host --hashes -o edited_hashes -- ./edited
  run omprr record -- ./missing

  run omprr replay host -o same --json
  run omprr replay cuda --simulate -o on_cuda --json
  run omprr replay cuda --simulate --device offload -o on_offload --json
  run omprr replay on_offload --simulate --device offload -o on_offload2 --json
  run omprr replay host --image edited -o changed --json
  run omprr replay host --image edited --policy expects --json
  run omprr replay host --image edited --policy tolerates --json
  run omprr replay cuda --device host --image edited --json
  run omprr replay host --policy unused --json
  run omprr replay host --device cuda:99 --json
  run omprr replay caveat --policy skips --relocate -o skipped --json
  run omprr replay none --json
  run omprr replay garbage
  run omprr replay missing

  local capture
  for capture in host rank0 cuda caveat killed changed on_offload; do run omprr list "$capture" --json; done
  run omprr list host --launch 0 --json
  run omprr list garbage

  run omprr compare host same --json
  run omprr compare host changed --json
  run omprr compare host changed --policy expects --json
  run omprr compare host changed --policy tolerates --junit report.xml --html report.html
  run omprr compare host same --policy unused --json
  run omprr compare host same --require cuda --json
  run omprr compare cuda on_cuda --require-hardware --json
  run omprr compare on_offload on_offload2 --json
  run omprr compare caveat skipped --policy skips --json
  run omprr compare host garbage
  run omprr compare --runs hashes same_hashes --json
  run omprr compare --runs hashes edited_hashes --json
  run omprr compare --runs hashes same_hashes --require cuda --json

  run omprr tune host --launch 0 --num-teams 1,2 --num-threads 1,2 --warmup 0 --repetitions 2 --json
  run omprr tune cuda --launch 0 --simulate --num-teams 2 --num-threads 32,64 --json
  run omprr tune cuda --launch 0 --simulate --device offload --num-teams 2 --num-threads 32 --json
  run omprr tune host --launch 0 --image edited --num-teams 1 --num-threads 1 --json
  run omprr tune host --launch 0 --device cuda:99 --json

  run omprr dump host --launch 0 --var x -o x.npy
  run omprr dump host --launch 0 --var nothing -o x.npy
  run omprr extract host --launch 1 -o extracted
  run omprr extract host --launch 99 -o extracted
  run omprr check host
  run omprr check garbage
  run omprr import garbage -o imported
}

json_keys() {
  local file
  for file in *.json; do
    jq --slurp --raw-output --from-file "$here/shape.jq" "$file" | sed "s/^/${file%.json} /"
  done
}

csv_columns() {
  omprr tune host --launch 0 --num-teams 1 --num-threads 1 --csv | sed -n 1p | tr , '\n' | awk '{ print NR, $0 }'
}

# Usage: options_of [COMMAND]. Prints each spelling, with VALUE if it takes one.
options_of() {
  omprr "$@" --help | awk -v command="omprr${1:+ $1}" '/^  -/ {
    for (i = split($1, names, ","); i > 0; --i) print command, names[i] (/^  -[^ ]+ [A-Z][A-Z\/]/ || /^  -[^ ]+ N( |$)/ ? " VALUE" : "")
  }'
}

options() {
  local command
  options_of
  for command in $(omprr --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'); do options_of "$command"; done
}

# Usage: shows NAME=VALUE TEXT COMMAND... Prints NAME if the output holds TEXT.
shows() {
  env "$1" "${@:3}" >output 2>&1 || true
  if grep -q -F -- "$2" output; then echo "${1%%=*}"; fi
}

# Each variable is printed only if setting it has its effect.
environment() {
  local name linked=(env "LD_PRELOAD=$prefix/lib/libomprr.so" OMPRR_RECORD=linked ./subject)
  "${linked[@]}" 2>stderr
  [[ ! -s linked ]] || echo OMPRR_RECORD
  for name in OMPRR_{KERNEL,LAUNCHES,RANKS,DEVICE,PATIENCE,ALL_MEMORY,HASHES}; do
    shows "$name=(" "$name" "${linked[@]}"
  done
  for name in OMPRR_SIM_{SEED,MEMORY_LIMIT,REFUSE_ADDRESSES,EAGER_STREAMS,CUDA_{DEVICES,ARCH},HSA_{DEVICES,ARCH,ROCM,COMPUTE_UNITS}}; do
    shows "$name=(" "$name" omprr devices --simulate
  done
  shows OMPRR_SIM_FAIL=cuInit cuInit omprr devices --simulate
  OMPRR_SIM_LOG=$work/log omprr replay cuda --simulate >stdout
  [[ ! -s log ]] || echo OMPRR_SIM_LOG
  OMPRR_IMAGE_DIR=$work/images omprr replay host --launch 0 --in-process >stdout 2>stderr
  [[ ! -d images ]] || echo OMPRR_IMAGE_DIR

  local sdk=$work/cache/omprr/sdk flags=(env -u OMPRR_SDK HOME=/nowhere omprr flags --targets 'sm_90,gfx90a')
  mkdir -p "$sdk/cuda/bin" rocm/amdgcn/bitcode
  touch "$sdk/cuda/bin/ptxas" rocm/amdgcn/bitcode/ocml.bc
  for name in CUDA_{HOME,PATH}="$sdk/cuda" ROCM_PATH="$work/rocm" OMPRR_CACHE="$work/cache/omprr" XDG_CACHE_HOME="$work/cache"; do
    shows "$name" "$work" "${flags[@]}"
  done
  # These two act only on a terminal, and on bitcode.
  grep -a -o -w -E 'NO_COLOR|OMPRR_CLANG' "$prefix/bin/omprr" || true
}

installed_files() { find -L "$prefix" -type f -printf '%P\n'; }

for list in exit_statuses json_keys csv_columns options environment installed_files; do
  "$list" | sort -u >"$out/$list.txt"
done
