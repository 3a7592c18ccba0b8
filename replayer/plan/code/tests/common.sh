# shellcheck shell=bash
# Sourced by the tests here.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/plan/code/tests
llvm=$debian/usr/lib/llvm-19/bin
export CUDA_HOME=$OMPRR_SDK/cuda
# shellcheck disable=SC2034 # The tests use it.
cuda=$OMPRR_SDK/bin

# Usage: record BACKEND PROGRAM
record() { expect_status 0 omprr record --simulate --device "$1" -o run.omprr -- "$here/$2"; }
replay() { expect_status "$1" omprr replay --simulate run.omprr --json "${@:2}"; }
expect_reason() { expect_json ".launches[0].reason | test(\"$1\")"; }
expect_note() { expect_json ".launches[0].notes | any(test(\"$1\"))"; }

# The edit gives b - a, whose parameters come in another order.
expect_swap_found() {
  replay 1 --launch 0 "$@"
  expect_json '.launches[0].differences[0] | .variable == "c" and .count == 63 and .first_index == 1'
}

# Usage: extract PROGRAM. It writes PROGRAM.host, PROGRAM.cuda and PROGRAM.hsa.
extract() {
  "$llvm/clang-offload-packager" "$here/$1" "--image=file=$1.host,triple=x86_64-pc-linux-gnu" \
    "--image=file=$1.cuda,arch=sm_90" "--image=file=$1.hsa,arch=gfx90a"
}

# Usage: compile TARGET FLAG...
compile() {
  # shellcheck disable=SC2046
  PATH=$llvm:$PATH clang -w $(omprr flags --targets "$1") "$here/subject.c" "${@:2}"
}

# Usage: make_ptx OUTPUT FLAG...
make_ptx() {
  compile sm_90 -DSTATELESS --offload-device-only -S -o "$@" \
    -Xclang -mlink-builtin-bitcode -Xclang "$llvm/../lib/libomptarget-nvptx-sm_90.bc"
}
