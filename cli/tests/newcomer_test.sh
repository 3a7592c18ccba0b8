#!/usr/bin/env bash
# What the README asks a newcomer to do.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh

# Usage: compile OUTPUT FLAGS_FOR_OMPRR...
compile() {
  local flags
  read -r -a flags < <(omprr flags "${@:2}")
  clang-19 -O2 -Werror -Wno-unknown-cuda-version "${flags[@]}" -I"$data" -c "$data/corpus/heat.c"
  clang-19 -O2 "${flags[@]}" heat.o -lm -o "$1"
}

test_the_demo() {
  expect_status 0 env -C "$data" ./demo
  expect_stdout '^verified 4 of 6 launches'
  expect_stdout '^  next: [0-9]+ values differ'
  mv stdout whole
  sed -n '1,/^Now the same source/p' whole >stdout
  expect_stdout 'axpy_l[0-9]+ .*identical .*identical'
  sed -n '/^Now the same source/,$p' whole >stdout
  expect_stdout 'cuda:0 .simulated.* hsa:0 .simulated'
  expect_stdout 'axpy_l[0-9]+ .*different .*different'
  expect_stdout 'contraction.c:[0-9]+ in axpy: contraction .confirmed'
  expect_stdout '^    \| .* \* x\[i\] \+'
  expect_stdout '-ffp-contract=off'
}

test_an_installed_tree_stands_alone() {
  BUILD_WORKING_DIRECTORY=$PWD expect_status 0 env -C "$data" ./install first
  mv first 'moved here'
  export PATH="$PWD/moved here/bin:$toolchain_path"
  [[ -z $(find 'moved here' -type l) && -f 'moved here/include/omprr.h' ]]
  # Nothing may lead back to the checkout, or to a cache.
  find 'moved here/bin' 'moved here/lib' -type f \( -name omprr -o -name '*.so*' \) -exec llvm-readelf-19 --dynamic {} + >stdout
  if grep -E 'RUNPATH|RPATH' stdout | grep -v ORIGIN; then fail "it depends on the build"; fi

  compile heat
  expect_status 0 omprr record -- ./heat
  expect_status 0 omprr replay capture.omprr
}

test_flags_build_an_image_for_each_target() {
  compile heat --targets host,sm_80,sm_90,gfx90a --reproducible
  expect_status 0 omprr record --device host -- ./heat
  expect_status 0 omprr list capture.omprr --json
  expect_json '.modules[0].images | map(.architecture) | sort == ["gfx90a", "sm_80", "sm_90", "x86_64"]'
  expect_status 0 omprr replay capture.omprr
  expect_status 0 omprr flags --reproducible
  expect_stdout ' -ffp-contract=off -D__nv_sqrtf=__nv_fsqrt_rn'
}

test_bazelw_lists_what_it_needs() {
  # A machine with no package manager.
  mkdir bin
  local tool
  for tool in bash dirname readlink grep cksum cut mkdir flock; do
    ln -s "$(type -P "$tool")" bin/
  done
  PATH=$PWD/bin OMPRR_CACHE="$PWD/my cache" expect_status 1 "$data/bazelw" version
  expect_stderr 'Debian 12, with apt-get'
  expect_stderr 'micromamba, mamba or conda on PATH'
  expect_stderr 'OMPRR_CACHE set to a path without spaces'
  [[ ! -e 'my cache' ]]
}

run_tests
