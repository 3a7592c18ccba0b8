#!/usr/bin/env bash
# Whatever release 0.1.0 offered must still be there. Additions are fine.
# The lists in 0.1.0/ describe that release, so they never change.
# Usage: release_test.sh DOCUMENTED_FILE...
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/cli/tests/release
released=$here/0.1.0
documented_files=("$@")
now=$TEST_TMPDIR/now
mkdir "$now"
"$here/observe.sh" "$prefix" "$here/subject" "$here/subject_edited" "$now"

# Usage: expect_kept LIST
expect_kept() {
  [[ -s $released/$1.txt ]] || fail "there is no list $1"
  if grep -v -x -F -f "$now/$1.txt" "$released/$1.txt"; then fail "these lines of $1.txt no longer hold"; fi
}

test_commands_and_options() { expect_kept options; }
test_exit_statuses() { expect_kept exit_statuses; }
test_json_keys_and_types() { expect_kept json_keys; }
test_csv_columns() { expect_kept csv_columns; }
test_environment_variables() { expect_kept environment; }
test_installed_files() { expect_kept installed_files; }

test_policy_fields() {
  expect_status 0 omprr record --device host -o run.omprr -- "$here/subject"
  expect_status 0 omprr replay run.omprr --policy "$released/policy_rules.txt"
}

test_c_api() {
  # A function must be declared before its use, and then declared the same way.
  {
    echo '#include <omprr.h>'
    sed -E 's/.* (omprr_[a-z_]+)\(.*/void* use_\1 = \1;\n&/' "$released/c_api.txt"
    echo 'int main(void) { return omprr_is_recording(); }'
  } >user.c
  expect_status 0 clang-19 user.c -I "$prefix/include" -L "$prefix/lib" -lomprr -Wl,-rpath,"$prefix/lib" -o user
  expect_status 0 ./user
}

test_macro_parameters() {
  tr -d '\n' <"$data/defs.bzl" | grep -o -E 'def omprr_[a-z_]+\([^)]*' |
    sed -E 's/^def //; s/ = [^,]*//g; s/[(,]/ /g' |
    awk '{ for (i = 2; i <= NF; ++i) print $1, $i }' >"$now/macro_parameters.txt"
  expect_kept macro_parameters
}

# This test does not build if one of these files, or a documented label, is gone.
test_scripts() {
  local file word
  for file in "${documented_files[@]}"; do
    [[ -x $data/$file || $(head -c 2 "$data/$file") != '#!' ]] || fail "$file is not executable"
  done
  while read -r file word; do
    grep -q -w -F -- "$word" "$data/$file" || fail "$file no longer has $word"
  done <"$released/script_words.txt"
}

run_tests
