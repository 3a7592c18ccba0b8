#!/usr/bin/env bash
# `omprr flags --bitwise` gives the same bits everywhere, and the right ones.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/bitwise/tests

# Usage: run_on BACKEND PROGRAM ARGUMENT...
run_on() { expect_status 0 omprr record --simulate --device "$1" -o run.omprr -- "$here/$2" "${@:3}"; }

# Usage: compile STATUS FLAG...
compile() {
  local flags
  read -r -a flags <<<"$(omprr flags --bitwise --targets "${targets:-host}")"
  LD_PRELOAD='' expect_status "$1" "${compiler:-clang-19}" -O2 -Wall -Wextra "${flags[@]}" "${@:2}"
}

test_every_language_level_and_device_agrees() {
  local program backend
  run_on host maths_c_2 100
  mv stdout expected
  for program in maths_c_1 maths_c_2 maths_cc_0 maths_cc_3; do
    for backend in host cuda hsa; do
      run_on "$backend" "$program" 100
      diff expected stdout >differences || fail "$program on $backend: $(head differences)"
    done
  done
}

test_the_rest_of_the_standard_library_agrees() {
  local program backend
  for program in idioms_0 idioms_2; do
    for backend in host cuda hsa; do
      run_on "$backend" "$program"
      cat stdout >>values
    done
  done
  [[ $(sort -u values | wc -l) == 1 ]] || fail "$(<values)"
}

# A replay moves each approximate instruction's result, and is incomplete if the outputs move.
test_no_result_rests_on_an_approximate_instruction() {
  local program backend
  for program in maths_c_2 maths_cc_0; do
    run_on host "$program" 100 2
    for backend in cuda hsa; do
      expect_status 0 omprr replay run.omprr --simulate --device "$backend"
    done
  done
}

# The bounds come from the manual's table. A function that is not in it must be correctly rounded.
test_each_function_keeps_its_bound() {
  run_on host maths_c_2 "${CALLS:-1000}" 3
  "$here/accuracy" <stdout >errors
  (($(wc -l <errors) == 2 * 85))
  awk -F '|' 'FNR == NR && /^\| `.*\| [0-9.]+ \| [0-9.]+ \|$/ {
                for (i = split($2, names, /[`, ]+/); i > 0; --i) {
                  bound[names[i], "double"] = $3
                  bound[names[i], "float"] = $4
                }
              }
              FNR != NR {
                split($0, word, " ")
                if (word[1] + 0 > ((word[2], word[3]) in bound ? bound[word[2], word[3]] + 0 : 0.5)) print
              }' "$data/docs/reference/bitwise.md" errors >stdout
  [[ ! -s stdout ]] || fail "beyond their bounds"
}

test_a_sum_has_the_same_bytes_everywhere() {
  local program backend
  for program in sums_c sums_cc; do
    for backend in host cuda hsa; do
      OMPRR_SIM_SEED=5 run_on "$backend" "$program"
      cat stdout >>values
    done
  done
  [[ $(sort -u values | wc -l) == 1 ]]
  run_on host sums_c
  for backend in cuda hsa; do
    expect_status 0 omprr replay run.omprr --simulate --device "$backend" --sanitize
  done
}

write_program() {
  cat >app.c <<'END'
#include <math.h>
#include <stdio.h>
int main(int argc, char** argv) {
  (void)argv;
  double x = argc + 0x1p-30, factorial = 20 + argc;
#pragma omp target map(x, factorial)
  x = x * x - 1, factorial = tgamma(factorial);
  printf("%a %.0f\n", x, factorial);
}
END
}

test_a_flag_that_defeats_it_gets_a_warning() {
  write_program
  compile 0 -Werror -c app.c
  local flag
  for flag in -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -freciprocal-math \
    -fno-signed-zeros -fapprox-func -ffp-model=fast; do
    compile 0 "$flag" app.c -lm -o app
    expect_stderr 'warning: .*defeats .omprr flags --bitwise'
  done
}

test_no_later_flag_brings_contraction_back() {
  write_program
  targets=sm_90 compile 0 -ffp-contract=fast app.c -lm -o app
  expect_status 0 omprr record --simulate --device cuda -o run.omprr -- ./app
  expect_stdout '^0x1p-29 2432902008176640000$'
}

test_it_serves_other_architectures_and_compilers() {
  write_program
  targets=sm_70,sm_80,gfx908,gfx942,gfx1100 compile 0 -Werror app.c -lm -o app
  compiler=clang-22 compile 0 -Werror -idirafter "$debian/usr/lib/llvm-19/lib/clang/19/include" \
    -L"$debian/usr/lib/llvm-22/lib" -L"$debian/usr/lib/llvm-19/lib" app.c -lm -o app
  LD_LIBRARY_PATH=$debian/usr/lib/llvm-22/lib expect_status 0 ./app
  expect_stdout '^0x1p-29 2432902008176640000$'
}

run_tests
