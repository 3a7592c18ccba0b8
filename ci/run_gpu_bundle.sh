#!/usr/bin/env bash
# Tests omprr on this machine's GPUs. It prints a report, and writes that with
# every capture and log to omprr-gpu-results.tar.gz.
#
# Usage: run.sh [--simulate] [PROGRAM_OR_PROBE...]
#
# It needs only a GPU's driver and glibc 2.36. It exits with 3 if there is no real
# GPU, and with 1 if a check fails. --simulate tests this script, not a GPU.
# It starts nothing after $OMPRR_BUNDLE_SECONDS, by default 450.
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
deadline=60
in_bundle() {
  local left=$((deadline - SECONDS))
  ((left > 0)) || return 124
  timeout -k 5 $((left < 120 ? left : 120)) \
    env LD_LIBRARY_PATH="$libraries" OMP_TARGET_OFFLOAD=mandatory TMPDIR="$work" "$@"
}
probes=$bundle/probes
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

deadline=${OMPRR_BUNDLE_SECONDS:-450}
timed_bytes=$((1 << 30))
timed_launches=40
((${#simulate[@]} == 0)) || timed_bytes=$((1 << 20)) timed_launches=2

# Usage: check KIND STEP COMMAND... KIND is "required", or "informative" where
# another answer may be right.
check() {
  local kind=$1 step=$2 status=0
  shift 2
  in_bundle "$@" >"$name.$backend.$step.log" 2>&1 || status=$?
  printf '%s\t%s\t%s\t%s\t%s\n' "$backend" "$name" "$step" "$kind" "$status" >>summary.tsv
  return "$status"
}

show() { cat "$name.$backend.$1.log" 2>/dev/null; }

# shellcheck source=ci/probes/steps.sh
source "$probes/steps.sh"

is_chosen() { [[ $chosen == "  " || $chosen == *" $1 "* ]]; }

# Usage: start NAME STEP [ARGUMENT...] It runs beside a few others.
most_jobs=$(($(nproc) < 8 ? $(nproc) : 8))
start() {
  is_chosen "$1" || return 0
  while (($(jobs -r -p | wc -l) >= most_jobs)); do wait -n || true; done
  { name=$1 "${@:2}" || true; } >"$work/$backend.$1.section" &
}

printf 'backend\tprogram\tstep\tkind\texit status\n' >summary.tsv
for backend in "${backends[@]}"; do
  # What runs a program without omprr, on this backend's first GPU.
  if [[ $backend == cuda ]]; then
    alone=(env ROCR_VISIBLE_DEVICES=-1 OMPRR_SIM_HSA_DEVICES=0)
  else
    alone=(env CUDA_VISIBLE_DEVICES=-1 OMPRR_SIM_CUDA_DEVICES=0)
  fi
  # These are timed, so nothing runs beside them.
  for step in driver speed; do
    start "$step" "$step"
    wait
  done
  start maths arithmetic
  start instructions arithmetic
  for step in ptx_forms troubles hashing bitwise shared_memory other_allocators driver_modes explain; do
    start "$step" "$step"
  done
  while read -r -u 3 program tags targets; do
    [[ $targets == *"$backend"* ]] || continue
    if [[ $program == several_devices ]] && ! grep -q "^$backend:1 " devices.txt; then
      is_chosen "$program" && echo "$program needs two $backend devices" >>not-run.txt
      continue
    fi
    start "$program" corpus_program "$tags" "$targets"
  done 3<"$bundle/corpus/programs.txt"
  wait
done

{
  uname -a
  nvidia-smi 2>/dev/null || true
  rocm-smi 2>/dev/null || true
} >machine.txt

section() { [[ ! -s $2 ]] || { printf '\n== %s\n' "$1" && cat "$2"; }; }
awk -F '\t' -v where="${backends[*]}${simulate:+ (simulated)}" '
  NR == 1 { next }
  { outcome = $2 " on " $1 ": " $3 ($5 == 124 ? " ran out of time" : " exited with " $5) }
  $4 == "required" { ++checks; if ($5 == 0) ++passed; else print "FAILED: " outcome }
  $4 != "required" && $5 != 0 { print outcome >"informative.txt" }
  END { print passed + 0 " of " checks + 0 " checks passed on " where; exit !(checks > 0 && passed == checks) }
' summary.tsv >verdict.txt && status=0 || status=1
{
  for file in "$work"/*.section; do
    title=$(basename "$file" .section)
    section "${title#*.} on ${title%%.*}${simulate:+ (simulated)}" "$file"
  done
  section "Steps that may end otherwise, and did" informative.txt
  section "Not run" not-run.txt
  section "Verdict, after $SECONDS s" verdict.txt
} | tee "$work/report"
cat devices.txt "$work/report" >report.txt
tar -C "$work" -c -z -f "$archive" omprr-gpu-results
echo "Wrote $archive"
((status == 0))
