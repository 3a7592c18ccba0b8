# shellcheck shell=bash
# The steps of the GPU bundle. run.sh sources this file, and calls each function
# with $backend and $name set. What a step prints goes into the report.
# shellcheck disable=SC2154

record() { check "$1" "$2" "$omprr" record --launches all "${@:3}"; }
replay() { check "$1" "$2" "$omprr" replay "${simulate[@]}" --device "$backend" "${@:3}"; }

# Usage: round_trip KIND COMMAND... The kind is that of the replays.
round_trip() {
  local own=$name.$backend.omprr
  record "${recording:-required}" record "${simulate[@]}" --device "$backend" -o "$own" -- "${@:2}" || return 0
  replay "$1" replay "$own" -o "$name.$backend.result.omprr"
  replay "$1" relocate "$own" --relocate
}

# Usage: from_the_cpu KIND COMMAND...
from_the_cpu() {
  record required record-cpu --device host -o "$name.host.$backend.omprr" -- "${@:2}" &&
    replay "$1" replay-cpu "$name.host.$backend.omprr"
}

# Usage: from_the_simulator KIND COMMAND... A simulator may lack the GPU's architecture.
from_the_simulator() {
  record informative record-simulated --simulate --device "$backend" -o "$name.$backend.simulated.omprr" -- "${@:2}" &&
    replay "$1" replay-simulated "$name.$backend.simulated.omprr"
}

corpus_program() {
  local tags=$1 targets=$2 program=$bundle/corpus/$name
  local on_one_device=required across_devices=informative recording=required
  [[ $tags != *nondeterministic* ]] || on_one_device=informative
  [[ $tags != *exact* ]] || across_devices=required
  if [[ $name == unified_* ]]; then
    # Not every GPU can follow a pointer to the host.
    local -x HSA_XNACK=1
    recording=informative on_one_device=informative
  fi
  # On a card, LLVM 19's dynamic schedule faults now and then, recorded or not.
  if [[ $name == synchronisation && $backend == cuda ]]; then
    recording=informative on_one_device=informative across_devices=informative
  fi
  round_trip "$on_one_device" "$program"
  [[ $tags != *"incomplete_on_$backend"* ]] || across_devices=informative
  from_the_simulator "$across_devices" "$program"
  [[ $targets != *host* ]] || from_the_cpu "$across_devices" "$program"
}

driver() {
  check required probe "$probes/driver" "$bundle/lib/omprr" "$backend" "$probes/launches" "$timed_bytes" "${simulate[@]}"
  show probe
  check required copy "${alone[@]}" "$probes/launches" copy "$timed_bytes"
  show copy
  check required order "${alone[@]}" "$probes/launches" order
  show order
}

# Usage: timed STEP COMMAND... Its files are too large to keep.
timed() {
  local start=${EPOCHREALTIME/[.,]/} folder=$work/timed
  mkdir "$folder"
  check informative "$1" env -C "$folder" "${@:2}"
  printf '%-28s exit status %d, %6d ms, %6d MiB written\n' "$1" "$?" \
    $(((${EPOCHREALTIME/[.,]/} - start) / 1000)) "$(du -s -m "$folder" | cut -f1)"
  rm -r "$folder"
}

speed() {
  local stencil=("$probes/solvers" stencil $((timed_bytes / 32)) "$timed_launches") hashing
  local stages=("$probes/stages" $((timed_bytes / 8)))
  local record=("$omprr" record --launches all "${simulate[@]}" --device "$backend" -o run.omprr)
  timed stencil-plain "${alone[@]}" "${stencil[@]}"
  for hashing in on off; do
    timed "stencil-recorded-$hashing" env OMPRR_DEVICE_HASHING=$hashing "${record[@]}" -- "${stencil[@]}"
    timed "stencil-hashes-$hashing" env OMPRR_DEVICE_HASHING=$hashing "${record[@]}" --hashes -- "${stencil[@]}"
  done
  timed stages-plain "${alone[@]}" "${stages[@]}"
  timed stages-recorded "${record[@]}" -- "${stages[@]}"
  timed stages-llvm "${alone[@]}" LIBOMPTARGET_RECORD=1 LIBOMPTARGET_RR_SAVE_OUTPUT=1 \
    LIBOMPTARGET_RR_DEVMEM_SIZE=1 OMPRR_SIM_EAGER_STREAMS=1 "${stages[@]}"
}

hashing() {
  local stencil=("$probes/solvers" stencil 200000 4) hashing
  for hashing in on off; do
    local -x OMPRR_DEVICE_HASHING=$hashing
    name=hashing_$hashing round_trip required "${stencil[@]}"
    record required "hashes-$hashing" --hashes "${simulate[@]}" --device "$backend" \
      -o "hashes_$hashing.$backend.omprr" -- "${stencil[@]}"
  done
  check required same-hashes "$omprr" compare --runs "hashes_"{on,off}".$backend.omprr"
  check required no-fallback test -z "$(grep -l 'cannot hash its own memory' hashing*".$backend".*.log)"
}

# Lists the kernels whose bits on the GPU are not those of the simulator.
arithmetic() {
  round_trip required "$probes/$name"
  from_the_simulator informative "$probes/$name"
  show replay-simulated | grep -v -E ' identical( \(simulated\))?$|^ *note: |^first NaN'
}

# Every form of the simulator's arithmetic, against the card's.
ptx_forms() {
  [[ $backend == cuda ]] || return 0
  mkdir "$name"
  check required record "$probes/ptx_forms" record "$bundle/lib/omprr" "$name" "${simulate[@]}" &&
    check required check "$probes/ptx_forms" check "$bundle/lib/omprr" "$name"
  show check
}

# Kernels whose right verdict rests on what the driver does. Each mode of the
# program has the number of launches that its replay must verify.
troubles() {
  local mode
  for mode in hashes_address:3 heap:2 fault:1; do
    local name=${mode%:*}
    in_bundle "$omprr" record "${simulate[@]}" --device "$backend" -o "$name.$backend.omprr" -- \
      "$probes/gpu_subject" "$name" &>"$name.$backend.record.log"
    in_bundle "$omprr" replay "${simulate[@]}" --jobs 1 "$name.$backend.omprr" &>"$name.$backend.replay.log"
    check required verdicts grep "^verified ${mode#*:} of " "$name.$backend.replay.log"
  done
}

bitwise() { from_the_cpu required "$probes/maths_bitwise"; }

shared_memory() { round_trip required "$probes/launches" shared; }

other_allocators() {
  round_trip required "$probes/other_allocators_1" "$backend"
  [[ $backend != cuda ]] || name=managed_memory round_trip required "$probes/other_allocators_1" managed
}

# These programs check their own answers, which the recorder must not change.
driver_modes() {
  local modes=(HSA_XNACK=0 HSA_XNACK=1) mode program recording=informative
  [[ $backend != cuda ]] || modes=(CUDA_MODULE_LOADING=EAGER CUDA_MODULE_LOADING=LAZY)
  for mode in "${modes[@]}"; do
    local -x "$mode" OMPX_APU_MAPS=1
    for program in heat static_locals; do
      name=$program-$mode round_trip required "$bundle/corpus/$program"
    done
  done
}

explain() {
  if ! command -v "${OMPRR_CLANG:-clang-19}" >/dev/null; then
    echo "explain needs clang-19 on PATH, or named in OMPRR_CLANG" >>not-run.txt
    return
  fi
  record required record-cpu --device host -o "$name.host.$backend.omprr" -- "$bundle/corpus/contraction" || return 0
  check informative explain "$omprr" explain "${simulate[@]}" --device "$backend" "$name.host.$backend.omprr"
  show explain
  check required cause grep -q 'contraction (confirmed)' "$name.$backend.explain.log"
}
