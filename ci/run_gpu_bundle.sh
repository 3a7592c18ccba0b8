#!/usr/bin/env bash
# Tests omprr on this machine's GPUs, and writes omprr-gpu-results.tar.gz.
#
# Usage: run.sh [--simulate] [PROGRAM...]
#
# It needs only a GPU's driver and glibc 2.36. It exits with 3 if there is no real
# GPU, and with 1 if a check fails. --simulate tests this script, not a GPU.
set -euo pipefail

bundle=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
archive=$PWD/omprr-gpu-results.tar.gz
simulate=()
if [[ ${1:-} == --simulate ]]; then
  simulate=(--simulate)
  shift
fi
chosen=" $* "

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
results=$work/omprr-gpu-results
mkdir "$results" "$work/drivers"
cd "$results"

system_library() {
  local folder
  for folder in ${LD_LIBRARY_PATH:+${LD_LIBRARY_PATH//:/ }} "${ROCM_PATH:-/opt/rocm}/lib"; do
    [[ -e $folder/$1 ]] && echo "$folder/$1" && return
  done
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p | awk -v name="$1" '$1 == name && /x86-64/ && !seen++ { print $NF }'
}

# libomptarget opens the unversioned names, which a driver alone does not install.
for name in libcuda.so libhsa-runtime64.so; do
  path=$(system_library "$name.1")
  if [[ -n $path ]]; then
    ln -s "$path" "$work/drivers/$name"
    ln -s "$path" "$work/drivers/$name.1"
    # ROCm's other libraries lie beside it.
    beside=${beside:-}:$(dirname "$path")
  fi
done
libraries=$bundle/deps:$work/drivers${beside:-}
[[ -n $(system_library libstdc++.so.6) ]] || libraries+=:$bundle/fallback
((${#simulate[@]} == 0)) || libraries=$bundle/lib/omprr/sim:$libraries
libraries+=${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# Only what is under test gets the bundle's libraries.
in_bundle() { timeout 600 env LD_LIBRARY_PATH="$libraries" OMP_TARGET_OFFLOAD=mandatory TMPDIR="$work" "$@"; }
omprr=$bundle/bin/omprr

if ! in_bundle "$omprr" devices "${simulate[@]}" | tee devices.txt; then
  echo "run.sh: omprr does not start here. It needs x86-64 Linux with glibc 2.36 or later." >&2
  exit 2
fi
label='[a-z]'
((${#simulate[@]} == 0)) || label='\(simulated\)'
mapfile -t backends < <(grep -E "^(cuda|hsa):0 +$label" devices.txt | cut -d: -f1)
if ((${#backends[@]} == 0)); then
  echo "run.sh: no real GPU was found, so nothing was tested." >&2
  exit 3
fi

failures=0
checks=0

# Usage: check KIND STEP COMMAND... KIND is "required", or "informative" where
# another answer may be right.
check() {
  local kind=$1 step=$2 status=0
  shift 2
  in_bundle "$@" >"$name.$backend.$step.log" 2>&1 || status=$?
  printf '%s\t%s\t%s\t%s\t%s\n' "$backend" "$name" "$step" "$kind" "$status" >>summary.tsv
  if [[ $kind == required ]]; then
    checks=$((checks + 1))
    if ((status != 0)); then
      failures=$((failures + 1))
      echo "FAILED: $name on $backend: $step exited with $status"
    fi
  fi
  return "$status"
}

test_program() {
  local program=$bundle/corpus/$name
  local record=("$omprr" record --launches all)
  local replay=("$omprr" replay "${simulate[@]}" --device "$backend")
  local own=$name.$backend.omprr simulated=$name.$backend.simulated.omprr
  local on_one_device=required across_devices=informative
  [[ $tags != *nondeterministic* ]] || on_one_device=informative
  [[ $tags != *exact* ]] || across_devices=required
  if check required record "${record[@]}" "${simulate[@]}" --device "$backend" -o "$own" -- "$program"; then
    check "$on_one_device" replay "${replay[@]}" "$own" -o "$name.$backend.result.omprr" || true
    check "$on_one_device" relocate "${replay[@]}" "$own" --relocate || true
  fi
  # The simulators know only sm_90 and gfx90a. Where one applies, an exact
  # program must agree with it.
  if check informative record-simulated "${record[@]}" --simulate --device "$backend" -o "$simulated" -- "$program"; then
    check "$across_devices" replay-simulated "${replay[@]}" "$simulated" || true
  fi
  [[ $tags != *"incomplete_on_$backend"* ]] || across_devices=informative
  if [[ $targets == *host* ]] &&
    check required record-cpu "${record[@]}" --device host -o "$name.host.omprr" -- "$program"; then
    check "$across_devices" replay-cpu "${replay[@]}" "$name.host.omprr" || true
  fi
}

printf 'backend\tprogram\tstep\tkind\texit status\n' >summary.tsv
for backend in "${backends[@]}"; do
  while read -r -u 3 name tags targets; do
    [[ $targets == *"$backend"* && ($chosen == "  " || $chosen == *" $name "*) ]] || continue
    if [[ $name == several_devices ]] && ! grep -q "^$backend:1 " devices.txt; then
      echo "not run: $name needs two $backend devices" | tee -a not-run.txt
      continue
    fi
    test_program
  done 3<"$bundle/corpus/programs.txt"
done

echo "$((checks - failures)) of $checks checks passed on ${backends[*]}${simulate:+ (simulated)}" | tee verdict.txt
uname -a >machine.txt
tar -C "$work" -c -z -f "$archive" omprr-gpu-results
echo "Wrote $archive"
((failures == 0 && checks > 0))
