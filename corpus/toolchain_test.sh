#!/usr/bin/env bash
# Builds a corpus program as a user of another compiler would, and runs
# round_trip_test.sh on each backend.
# Usage: toolchain_test.sh TOOLCHAIN SOURCE 'BACKEND...' 'FLAGS FOR OMPRR' FLAG...
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=ci/toolchains/use.sh
source ci/toolchains/use.sh
use_toolchain "$1"
targets=${3/cuda/sm_90}
program=$TEST_TMPDIR/$(basename "${2%.*}")
(cd "$TEST_TMPDIR" && compile "$program" "$data/$2" "--targets $(tr ' ' , <<<"${targets/hsa/gfx90a}") $4" "${@:5}")
export TOOLCHAIN=$1
if [[ $1 == clang23 ]]; then
  OMPRR_TEST_PREFIX=$(copy_on_the_glibc_of_llvm_23)
  export OMPRR_TEST_PREFIX
fi
[[ $3 == *host* ]] || export HAS_CPU_IMAGE=false
status=0
for backend in $3; do
  echo "== $backend"
  mkdir "$TEST_TMPDIR/$backend"
  OTHER_BACKENDS=${3/$backend/} TEST_TMPDIR=$TEST_TMPDIR/$backend corpus/round_trip_test.sh "$program" "$backend" || status=1
done
exit $status
