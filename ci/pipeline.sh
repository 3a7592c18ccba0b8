#!/usr/bin/env bash
# The steps of a CI run: record once, replay on each backend, compare.
# $OMPRR names the omprr to use. The default is the one on PATH.
set -euo pipefail
omprr=${OMPRR:-omprr}

die() {
  echo "pipeline.sh: $2" >&2
  exit "$1"
}

usage() {
  die 2 "usage:
  pipeline.sh record MODE BACKEND CAPTURE [OPTION...] -- PROGRAM [ARGUMENT...]
  pipeline.sh replay MODE BACKEND CAPTURE RESULT [OPTION...]
  pipeline.sh compare MODE BACKEND,... CAPTURE FOLDER [OPTION...]
MODE is hardware or simulated. BACKEND is host, cuda or hsa. Options go to omprr."
}

# Sets `device` to the options that select the backend.
choose_device() {
  [[ $backend =~ ^(host|cuda|hsa)$ ]] || usage
  device=(--device "$backend")
  if [[ $mode == simulated ]]; then
    device+=(--simulate)
    return
  fi
  # A simulator on the library path must not pass for a GPU.
  local devices
  devices=$("$omprr" devices)
  if ! grep -q -E "^$backend:0 +[^ (]" <<<"$devices"; then
    echo "$devices" >&2
    die 3 "no real $backend device was found"
  fi
}

has_launches() { [[ $("$omprr" list "$capture" --json) =~ \"captured\":\ *true ]]; }

record() {
  choose_device
  mkdir -p "$(dirname "$capture")"
  rm -f "$capture"
  OMP_TARGET_OFFLOAD=mandatory "$omprr" record -o "$capture" "${device[@]}" "$@"
  has_launches || die 3 "the program's run captured no launch"
}

replay() {
  (($# > 0)) || usage
  local result=$1 status=0 messages
  shift
  mkdir -p "$(dirname "$result")"
  # An earlier run's result must not stand in for this one's.
  rm -f "$result"
  choose_device
  { messages=$("$omprr" replay "$capture" -o "$result" "${device[@]}" "$@" 2>&1 >&3) || status=$?; } 3>&1
  [[ -z $messages ]] || echo "$messages" >&2
  # There may be more shards than launches. The first is then still not empty.
  if ((status == 3)) && [[ " $* " =~ \ --shard[\ =][1-9] && $messages == *"nothing to verify"* ]] && has_launches; then
    echo "This shard has no launches."
    return
  fi
  return "$status"
}

compare() {
  (($# > 0)) || usage
  local folder=$1 required=(--require "$backend") results=() file
  shift
  rm -f "$folder"/report.{html,xml,txt}
  for file in "$folder"/*.omprr; do
    [[ ! -e $file || $file -ef $capture ]] || results+=("$file")
  done
  ((${#results[@]} > 0)) || die 3 "there are no results in $folder"
  [[ $mode == simulated ]] || required+=(--require-hardware)
  "$omprr" compare "$capture" "${results[@]}" "${required[@]}" \
    --html "$folder/report.html" --junit "$folder/report.xml" "$@" | tee "$folder/report.txt"
}

(($# >= 4)) || usage
step=$1 mode=$2 backend=$3 capture=$4
shift 4
[[ $mode == hardware || $mode == simulated ]] || usage
case $step in
  record) record "$@" ;;
  replay) replay "$@" ;;
  compare) compare "$@" ;;
  *) usage ;;
esac
