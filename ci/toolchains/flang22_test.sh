#!/usr/bin/env bash
# What omprr says of Fortran programs, and --image between their builds.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=ci/toolchains/use.sh
source ci/toolchains/use.sh
use_toolchain flang22
corpus=$data/corpus/fortran

# Usage: build OUTPUT PROGRAM [SED_SCRIPT]
build() {
  sed -e "${3:-}" "$corpus/$2.f90" >"$2.f90"
  compile "$1" "$2.f90" '--targets sm_90,gfx90a --reproducible'
}

record() { expect_status 0 omprr record --simulate --device "${2:-hsa}" -o run.omprr -- "./$1"; }

# Usage: expect_first PROGRAM SED_SCRIPT ELEMENT... On each GPU, an edit first changes these.
expect_first() {
  build old "$1"
  build new "$1" "$2"
  record old
  local gpu
  for gpu in cuda hsa; do
    expect_status 1 omprr replay run.omprr --simulate --device $gpu --image new --relocate --json
    expect_json "[.launches[].differences[].first_element] | join(\" \") == \"${*:3}\""
  done
}

test_an_assumed_shape_array_has_the_kernels_name_and_bounds() {
  expect_first jacobi 's/= weight \*/= 2 * weight */' 'new(1,1)' 'new(1,1)' 'new(1,1)'
}

test_an_explicit_shape_has_the_bounds_that_were_passed() {
  expect_first explicit_shapes 's/- b(i) + shift/+ b(i) + shift/; s/table(3, 0, 2) = 7/table(3, 0, 2) = 8/' \
    'c(-3,2)%re' 'table(3,0,2)'
}

test_components() {
  expect_first derived_types 's/i \* 1.5d0/i * 2.5d0/; s/(0, 3) = 7/(0, 3) = 8/' 'swarm(1)%position(2)' 'grid%density(0,3)'
}

test_padding_at_the_end_of_a_type() {
  expect_first padded_types 's/2.5d0/3.5d0/' \
    'cells(6)%pressure' 'spare(7)%pressure' 'walls(5)%cell%pressure' 'patches(4)%corners(3)%pressure'
}

test_pointers_and_sections() {
  expect_first pointers_and_sections 's/window(i) = i/window(i) = -i/; s/scalar \* i/scalar + i/' 'window(11)' 'planes(2,5)'
}

test_module_variables() {
  expect_first module_variables 's/calls = calls + 1/calls = calls + 2/' \
    constants::calls constants::calls
  expect_status 0 omprr dump run.omprr --launch 0 --var constants::weights -o weights.npy
  expect_stdout 'real.kind=8., shape .4,.'
}

# Only the file that uses an array knows its lower bounds.
test_a_module_in_a_file_of_its_own() {
  cat >mesh.f90 <<'EOF'
module mesh
  real(8) :: levels(0:7), sums(0:3)
  integer :: counts(0:3)
  common /totals/ counts, sums
  !$omp declare target(levels, /totals/)
end module
EOF
  local value gpu
  for value in 2 3; do
    cat >main.f90 <<EOF
use mesh
!\$omp target
levels(3) = $value
!\$omp end target
!\$omp target
sums(2) = $value
!\$omp end target
end
EOF
    compile $value mesh.f90 '--targets sm_90,gfx90a --reproducible' main.f90
  done
  record 2
  for gpu in cuda hsa; do
    expect_status 1 omprr replay run.omprr --simulate --device $gpu --image 3 --json
    expect_json '[.launches[].differences[] | .first_element // .variable] == ["levels(3)", "totals_"]'
  done
}

# Flang passes variables in the order of their first use.
test_parameters_are_bound_by_name() {
  build old explicit_shapes
  record old
  build same explicit_shapes 's/factor \* a(i) - b(i)/-b(i) + factor * a(i)/'
  expect_status 0 omprr replay run.omprr --simulate --image same
  build swapped explicit_shapes 's/factor \* a(i) - b(i)/factor * b(i) - a(i)/'
  expect_status 1 omprr replay run.omprr --simulate --image swapped
  build retyped explicit_shapes 's/^  real :: a(low/  integer :: a(low/'
  expect_status 3 omprr replay run.omprr --simulate --image retyped --launch 0
  expect_stdout 'cannot bind.* a: '
}

test_a_plain_build_is_described_by_its_descriptors() {
  "$compiler" -O2 -fopenmp --offload-arch=gfx90a -nogpulib -Xoffload-linker -lompdevice -Wl,-rpath,"$llvm/lib" \
    "$corpus/jacobi.f90" -o plain
  record plain
  expect_status 0 omprr replay run.omprr --simulate --relocate
  expect_stdout 'relaxation::sweep_l11 +jacobi.f90:11 +identical'
  expect_status 0 omprr dump run.omprr --launch 0 --var v -o v.npy
  expect_stdout 'real.kind=8., shape .14, 10.'
  expect_status 3 omprr replay run.omprr --simulate --image "$(build other jacobi && echo other)"
}

test_a_bad_access_has_its_line_and_subscripts() {
  build wrong jacobi 's/new(i, j) = weight/new(1, j) = i * weight/; /error stop/d'
  local gpu
  for gpu in cuda hsa; do
    record wrong $gpu
    expect_status 1 omprr replay run.omprr --simulate --sanitize --launch 0 --json
    expect_json 'any(.findings[]; .kind == "race" and .line == 14 and (.element | test("^new\\(1,[1-8]\\)$")))'
  done
}

test_doctor() {
  expect_status 0 omprr doctor --simulate --compiler "$compiler"
  expect_stdout '^compiler: Flang 22'
  expect_stdout '^ready: 2 of 2'
}

test_flags_that_flang_cannot_take() {
  expect_status 2 omprr flags --compiler "$compiler"
  expect_stderr 'Flang cannot build for the CPU device'
  expect_status 2 omprr flags --compiler "$compiler" --targets sm_90 --bitwise
}

run_tests
