#!/usr/bin/env bash
# `omprr explain` between builds, and what it writes.
# shellcheck source=replayer/explain/tests/common.sh
source replayer/explain/tests/common.sh
source=$data/replayer/explain/tests/builds.c

line_of() { grep -n "// $1" builds.c | cut -d : -f 1; }

# Usage: record TARGETS FLAG...
record() {
  [[ -e builds.c ]] || cp "$source" .
  compile old "$@" builds.c
  expect_status 0 omprr record -o run.omprr -- ./old
}

# Puts two lines above everything, and mistypes a constant.
edit() { sed -i '1i //\n//' builds.c && sed -i 's/old + 0.1;/old + 0.1f;/' builds.c; }

expect_causes() { expect_json "[.launches[].causes[] | \"\(.line) \(.kind) \(.confirmed)\"] | join(\", \") == \"$1\""; }

test_fast_maths_loses_a_compensation() {
  record host
  compile new host builds.c -ffast-math
  expect_status 1 omprr explain run.omprr --image new --launch 0 --json
  expect_json '.launches[0] | .accounts_for_all and all(.causes[]; .kind == "fast_math" and .confirmed and .function == "careful_sum")'
  expect_json "any(.launches[0].causes[]; .line == $(line_of compensation))"
}

test_contraction_between_builds() {
  record sm_90,host -ffp-contract=off
  expect_status 0 omprr record --simulate -o run.omprr -- ./old
  compile new sm_90,host builds.c
  expect_status 1 omprr explain run.omprr --simulate --image new --json
  expect_causes "$(line_of constant) contraction true"
}

test_contraction_across_statements() {
  record host,gfx90a -ffp-contract=fast
  expect_status 1 omprr explain run.omprr --simulate --device hsa --json
  expect_causes "$(line_of constant) contraction true"
}

test_a_mistyped_constant_is_not_rounding() {
  record host,gfx90a
  edit
  compile new host,gfx90a builds.c
  expect_status 1 omprr explain run.omprr --image new --write-policy policy.txt --json
  expect_causes "$(line_of constant) changed_code true"
  expect_json '.launches[2] | .within_rounding == false and (.causes[0].source | contains("0.1f"))'
  expect_stderr 'wrote policy.txt: 0 rules'
  expect_status 1 omprr explain run.omprr --image new --simulate --device hsa --json
  expect_json '.launches[2] | .within_rounding == false and ([.causes[].kind] | sort) == ["changed_code", "contraction"]'
}

test_a_policy_outlives_new_lines_and_catches_a_bug() {
  record host,gfx90a
  local replay=(omprr replay run.omprr --simulate --device hsa --policy policy.txt)
  expect_status 1 omprr explain run.omprr --simulate --device hsa --write-policy policy.txt
  grep -q 'position: 2' policy.txt
  sed -i '1i //\n//' builds.c
  record host,gfx90a
  expect_status 0 "${replay[@]}" -o result.omprr
  expect_status 0 omprr compare run.omprr result.omprr --policy policy.txt
  edit
  compile new host,gfx90a builds.c
  expect_status 1 "${replay[@]}" --image new
}

test_the_first_nan_on_one_device() {
  record host
  expect_status 0 omprr record -o run.omprr -- ./old divide
  expect_status 0 omprr explain run.omprr --json
  expect_causes "$(line_of 'not a number') non_finite true"
}

test_an_approximate_instruction_gets_its_line() {
  cat >builds.c <<'END'
#include <math.h>
int main(void) {
  float x = 1.5f;
#pragma omp target map(x)
  x = sqrtf(x);
}
END
  record host,sm_90
  expect_status 3 omprr explain run.omprr --simulate --device cuda --write-policy policy.txt --json
  expect_causes "5 approximate_instruction true"
  expect_status 0 omprr replay run.omprr --simulate --device cuda --policy policy.txt
}

test_clang_22() {
  local flags=(-idirafter "$debian/usr/lib/llvm-19/lib/clang/19/include" -L"$debian/usr/lib/llvm-22/lib" -L"$debian/usr/lib/llvm-19/lib")
  compiler=clang-22 record host "${flags[@]}"
  edit
  compiler=clang-22 compile new host builds.c "${flags[@]}"
  expect_status 1 omprr explain run.omprr --image new --json
  expect_causes "$(line_of constant) changed_code true"
  expect_json '.launches[2].within_rounding == false'
}

test_under_cmake() {
  cp "$source" .
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p C)' 'add_executable(old builds.c)' 'target_link_libraries(old m)' >CMakeLists.txt
  CC=clang-19 CFLAGS="-O2 $(omprr flags --explain --targets host,gfx90a)" expect_status 0 cmake -B build
  expect_status 0 cmake --build build
  expect_status 0 omprr record -o run.omprr -- build/old
  expect_status 1 omprr explain run.omprr --simulate --device hsa --json
  expect_causes "$(line_of constant) contraction true"
}

test_nothing_to_explain() {
  record host
  expect_status 0 omprr explain run.omprr
  expect_stdout 'there is nothing to explain'
  expect_status 2 omprr explain run.omprr --html run.omprr
  expect_status 2 omprr explain run.omprr --write-policy missing/policy.txt
}

test_without_debug_information() {
  record host,gfx90a -g0
  expect_status 1 omprr explain run.omprr --simulate --device hsa
  expect_stdout 'has no debug information; build it with -g'
}

test_source_is_shown_as_text_and_only_if_it_is_unchanged() {
  sed 's|// constant|// <mark>\&amp;|' "$source" >builds.c
  record host,gfx90a
  expect_status 1 omprr explain run.omprr --simulate --device hsa --html why.html
  expect_stdout '^    \| const double change = .*<mark>'
  [[ $(xmllint --html --xpath 'string(//tr[@class="marked"]//code)' why.html 2>/dev/null) == *'// <mark>&amp;' ]]
  [[ $(xmllint --html --xpath 'count(//mark | //a[not(substring(@href, 2) = //tr/@id)])' why.html 2>/dev/null) == 0 ]]
  edit
  expect_status 1 omprr explain run.omprr --simulate --device hsa --json
  expect_json '.launches[2].causes[0] | .line != null and .source == null'
}

run_tests
