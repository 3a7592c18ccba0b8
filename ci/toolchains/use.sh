# shellcheck shell=bash
# Sourced, after ci/shell_test.sh, by the tests that ci/toolchains.sh runs.

toolchains=${OMPRR_TOOLCHAINS:?run this through ci/toolchains.sh}

# Usage: use_toolchain clang22|clang22_lto|clang23|flang22
use_toolchain() {
  local version=${1:5:2}
  llvm=$toolchains/llvm$version/usr/lib/llvm-$version
  compiler=$llvm/bin/clang
  more_flags=()
  [[ $1 != *_lto ]] || more_flags=(-foffload-lto)
  [[ $1 != flang* ]] || compiler=$llvm/bin/flang-here
  export CUDA_HOME=$toolchains/cuda PATH=$toolchains/cuda/bin:$llvm/bin:$PATH
}

# Usage: compile OUTPUT SOURCE 'FLAGS FOR OMPRR' FLAG...
compile() {
  local flags driver=("$compiler")
  # shellcheck disable=SC2086 # It is several words.
  read -r -a flags < <(omprr flags --compiler "$compiler" $3)
  [[ $2 != *.cc ]] || driver=("$compiler++" -std=c++20)
  "${driver[@]}" -O2 -w "${flags[@]}" "${more_flags[@]}" -I"${data:?}" "$2" "${@:4}" -lm -o "$1"
}

# LLVM 23's libraries need their own glibc. This prints the prefix of an omprr that runs on it.
copy_on_the_glibc_of_llvm_23() {
  local libraries=$toolchains/llvm23/usr/lib/x86_64-linux-gnu copy=$TEST_TMPDIR/on_llvm23
  local loader=$libraries/ld-linux-x86-64.so.2 worker=$copy/lib/omprr/bin/omprr-worker
  cp -R -L "${prefix:?}" "$copy"
  chmod -R u+w "$copy"
  patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "$copy/bin/omprr"
  # patchelf breaks a program that is not position-independent.
  mv "$worker" "$worker.real"
  printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' "$loader" "$libraries" "$worker.real" >"$worker"
  chmod +x "$worker"
  echo "$copy"
}
