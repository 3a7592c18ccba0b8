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

# Usage: submit NAME SBATCH_OPTIONS PIPELINE_ARGUMENT... Prints the job's id.
submit() {
  local name=$1 options command=("$pipeline" "${@:3}")
  read -r -a options <<<"$2"
  sbatch --parsable --job-name="omprr-$name" --output="$folder/$name.log" "${options[@]}" \
    --wrap="${command[*]@Q}" | cut -d';' -f1
}

recorded=$(submit record "" record "$mode" host "$capture" -- "$@")
replayed=
for backend in cuda hsa; do
  for ((shard = 0; shard < shards; ++shard)); do
    replayed+=:$(submit "$backend-$shard" \
      "${nodes[$backend]} --dependency=afterok:$recorded --kill-on-invalid-dep=yes" \
      replay "$mode" "$backend" "$capture" "$folder/$backend-$shard.omprr" --shard "$shard/$shards" "${policy[@]}")
  done
done

# A replay that differs fails, and that is when the report is wanted.
status=0
submit compare "--dependency=afterany$replayed --wait" \
  compare "$mode" cuda,hsa "$capture" "$folder" "${policy[@]}" >/dev/null || status=$?
cat "$folder/compare.log"
exit "$status"
