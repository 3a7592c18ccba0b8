#!/usr/bin/env bash
# Submits jobs that record a program on a CPU node, replay it on an NVIDIA and an
# AMD node, and write FOLDER/report.html. It waits, and exits as the comparison does.
#
# Usage: slurm.sh FOLDER PROGRAM [ARGUMENT...]
#
# FOLDER must be new, and on a file system that the nodes share. docs/reference/ci.md lists
# the variables.
set -euo pipefail

if (($# < 2)); then
  echo "usage: slurm.sh FOLDER PROGRAM [ARGUMENT...]" >&2
  exit 2
fi
mkdir "$1"
folder=$(realpath "$1")
shift
pipeline=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/pipeline.sh
capture=$folder/capture.omprr
mode=${OMPRR_CI_MODE:-hardware}
shards=${OMPRR_CI_SHARDS:-1}
policy=(${OMPRR_CI_POLICY:+--policy "$OMPRR_CI_POLICY"})
declare -A nodes=(
  [cuda]=${OMPRR_CI_CUDA_NODES:---constraint=nvidia --gpus=1}
  [hsa]=${OMPRR_CI_HSA_NODES:---constraint=amd --gpus=1}
)

say() { echo "slurm.sh: $*" >&2; }

# sbatch gives the command to sh, which lacks bash's ways of quoting.
quoted() {
  local word
  for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done
}

# Usage: submit NAME SBATCH_OPTIONS PIPELINE_ARGUMENT... The job's id goes to
# NAME.job, and its exit status to NAME.status if it gets that far.
submit() {
  local name=$1 options
  read -r -a options <<<"$2"
  # Slurm takes a % in the log's name for a pattern.
  exec sbatch --parsable --job-name="omprr-$name" --output="${folder//%/%%}/$name.log" "${options[@]}" \
    --wrap="$(quoted "$pipeline" "${@:3}"); status=\$?; echo \$status >$(quoted "$folder/$name.status"); exit \$status" \
    >"$folder/$name.job"
}

id_of() { cut -d';' -f1 "$folder/$1.job"; }

names=()
# shellcheck disable=SC2317 # The trap calls it.
cancel_unfinished() {
  local name
  # shellcheck disable=SC2046 # It is the waiting sbatch, or nothing.
  kill $(jobs -r -p) 2>/dev/null || true
  for name in "${names[@]}"; do
    [[ -e $folder/$name.status || ! -s $folder/$name.job ]] || scancel --quiet "$(id_of "$name")" || true
  done
}
trap cancel_unfinished EXIT

start() {
  names+=("$1")
  (submit "$@") || exit 2
}

start record "" record "$mode" host "$capture" -- "$@"
replayed=
for backend in cuda hsa; do
  for ((shard = 0; shard < shards; ++shard)); do
    start "$backend-$shard" "${nodes[$backend]} --dependency=afterok:$(id_of record) --kill-on-invalid-dep=yes" \
      replay "$mode" "$backend" "$capture" "$folder/$backend-$shard.omprr" --shard "$shard/$shards" "${policy[@]}"
    replayed+=:$(id_of "$backend-$shard")
  done
done

# A replay that differs fails, and that is when the report is wanted. The status
# of `sbatch --wait` does not tell a cancelled job from one that has passed.
names+=(compare)
submit compare "--dependency=afterany$replayed --wait" compare "$mode" cuda,hsa "$capture" "$folder" "${policy[@]}" &
wait "$!" || [[ -s $folder/compare.job ]] || exit 2

if [[ ! -s $folder/compare.status ]]; then
  say "the comparison did not finish"
  exit 3
fi
cat "$folder/compare.log"
status=$(<"$folder/compare.status")
for name in "${names[@]}"; do
  if [[ ! -s $folder/$name.status ]]; then
    say "the job $name did not finish"
    ((status != 0)) || status=3
  elif [[ $name == record && $(<"$folder/record.status") != 0 ]]; then
    say "the recording failed:"
    tail -n 20 "$folder/record.log" >&2
    break
  fi
done
exit "$status"
