#!/usr/bin/env bash
# The plugin without Flang, which only ci/toolchains.sh fetches. Clang 22 loads it as well.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh

compile() {
  clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -fdata-sections -c "$data/fortran/variables.ll" \
    -fpass-plugin="$prefix/lib/omprr/fortran/libomprr_flang22.so" -o variables.o
}

test_a_variable_is_described_with_its_bounds_and_padding() {
  compile
  objcopy -I elf64-little --dump-section .rodata.__omprr_signature_cells=signature variables.o
  protoc -I "$data" --decode=omprr.pb.FortranSignature formats/image/type.proto <signature | tr -s '\n ' ' ' >stdout
  expect_stdout 'name: "cell" size: 16 '
  expect_stdout 'name: "cell array" size: 128 [^}]* dimensions \{ lower: 0 extent: 8 \}'
}

test_no_doubtful_description_is_stored() {
  compile
  [[ $(llvm-nm-19 variables.o | grep -o '__omprr_signature_.*') == __omprr_signature_cells ]]
}

run_tests
