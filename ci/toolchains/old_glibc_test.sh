#!/usr/bin/env bash
# Records and replays where there is only glibc 2.28, and an LLVM built for it.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=ci/toolchains/use.sh
source ci/toolchains/use.sh
# shellcheck source=packaging/old_glibc.sh
source packaging/old_glibc.sh
mkdir "$old_system/llvm"
cp -a "$toolchains"/old_glibc/lib/*.so* "$old_system/llvm"

test_it_records_and_replays_on_each_backend() {
  local flags name backend gcc=$OMPRR_SDK/portable/lib/gcc/x86_64-conda-linux-gnu/12.4.0
  read -r -a flags < <(omprr flags --targets host,sm_90,gfx90a --reproducible)
  for name in heat attached_pointers reductions; do
    clang-19 -O2 -w "${flags[@]}" -I"$data" -c "$data/corpus/$name.c"
    # The inner link, of the CPU image, takes no configuration file.
    CCC_OVERRIDE_OPTIONS="#+--sysroot=$old_sysroot +--gcc-install-dir=$gcc +-static-libgcc" \
      clang-19 -L"$toolchains/old_glibc/lib" "${flags[@]}" -Wl,--allow-shlib-undefined "$name.o" -o "$name"
    expect_status 0 in_old_system LD_LIBRARY_PATH=/llvm omprr record -o "$name.omprr" --kernel . -- "./$name"
    for backend in host cuda hsa; do
      expect_status 0 in_old_system LD_LIBRARY_PATH=/llvm omprr replay "$name.omprr" --simulate --device $backend --json
      expect_json '.verified > 0 and all(.launches[]; .verdict == "identical" or .verdict == "skipped")'
    done
    expect_status 0 in_old_system omprr replay "$name.omprr"
  done
}

run_tests
