#!/usr/bin/env bash
# Usage: ci/fuzz.sh [SECONDS [TARGET...]]
# With no argument, each target makes a fixed number of runs from a fixed seed.
# Otherwise each runs for that long, and keeps its corpus for the next time.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1:-}
wanted=" ${*:2} "
if [[ ! $seconds =~ ^([1-9][0-9]*)?$ ]]; then
  echo "usage: ci/fuzz.sh [SECONDS [TARGET...]]" >&2
  exit 2
fi

# The short run would spend far longer being optimised than running.
options=(--config=asan)
[[ -n $seconds ]] || options+=(--copt=-O0)
./bazelw build "${options[@]}" //fuzz:product //fuzz:simulator
binaries=$(./bazelw info "${options[@]}" bazel-bin)/fuzz

# shellcheck source=bazel/toolchain.sh
source bazel/toolchain.sh
ensure_toolchain tests
kept=$cache/fuzz
OMPRR_FUZZ_SCRATCH=$(mktemp -d)
trap 'rm -rf "$OMPRR_FUZZ_SCRATCH"' EXIT
export OMPRR_FUZZ_SCRATCH
export ASAN_SYMBOLIZER_PATH=$OMPRR_SDK/debian/usr/lib/llvm-19/bin/llvm-symbolizer
# libFuzzer puts libstdc++ ahead of the runtime, but not libc.
export ASAN_OPTIONS=verify_asan_link_order=0:quarantine_size_mb=32:malloc_context_size=8
export UBSAN_OPTIONS=print_stacktrace=1

# Coverage depends on addresses. Some containers do not let them be fixed.
same_addresses=(setarch -R)
setarch -R true 2>/dev/null || same_addresses=()

# Usage: fuzz BINARY TARGET
fuzz() {
  local corpus=$kept/$2 log=$OMPRR_FUZZ_SCRATCH/log length=("-max_total_time=$seconds")
  if [[ -z $seconds ]]; then
    corpus=$OMPRR_FUZZ_SCRATCH/$2
    # Compared values include addresses, which would vary the mutations.
    length=(-seed=1 -reload=0 -use_cmp=0 -runs=5000)
    [[ ! $2 =~ ^(capture|launch|image|cubin)$ ]] || length+=(-runs=500)
  fi
  mkdir -p "$corpus" "$kept"
  if "$1" "--target=$2" "--seeds=$corpus" >"$log" 2>&1 &&
    "${same_addresses[@]}" "$1" "--target=$2" "${length[@]}" -timeout=60 -rss_limit_mb=1024 -malloc_limit_mb=256 \
      -close_fd_mask=2 -print_funcs=0 "-artifact_prefix=$kept/$2-" "$corpus" >"$log" 2>&1; then
    echo "$2: $(sed -n -E 's/^#([0-9]+)\s+DONE +cov: ([0-9]+).*/\1 runs, \2 edges/p' "$log")"
  else
    grep -a -v -E '^#[0-9]+\s' "$log" | tail -n 100
    echo "$2: FAILED"
    return 1
  fi
}

status=0 count=0
for binary in "$binaries"/{product,simulator}; do
  cd "$binary".runfiles/omprr
  targets=$("$binary")
  for target in $targets; do
    [[ $wanted == "  " || $wanted == *" $target "* ]] || continue
    count=$((count + 1))
    fuzz "$binary" "$target" || status=1
  done
done
((count > 0)) || { echo "no such target:$wanted" >&2 && exit 2; }
exit $status
