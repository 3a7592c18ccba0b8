#!/usr/bin/env bash
# A verdict must be able to fail, and must not pass for the wrong reason.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests

record() { expect_status 0 omprr record -o run.omprr -- "$here/${1:-subject}"; }

# Usage: replay_edited STATUS KERNEL [FLAG...]
replay_edited() {
  expect_status "$1" omprr replay run.omprr --image "$here/subject_edited" --kernel "^$2_l" --json "${@:3}"
}

test_the_recorded_code_passes() {
  record
  expect_status 0 omprr replay run.omprr
  expect_stdout '^verified 18 of 18 launches on host:0: 18 identical$'
  expect_status 0 omprr replay run.omprr --image "$here/subject"
}

test_a_changed_kernel_differs() {
  record
  replay_edited 1 changed
  expect_json '.launches == [.launches[0]] and .verified == 0'
  expect_json '.launches[0].differences | length == 1 and (.[0] | .variable == "c" and .type == "double"
    and .count == 10 and .first_index == 20 and .first_offset == 160 and .kind == "gross"
    and .recorded == "63 (0x404f800000000000)" and .replayed == "64 (0x4050000000000000)"
    and .max_ulp == pow(2; 47) and .worst_index == 20 and .max_absolute_error == 1 and .max_relative_error == 1 / 64)'

  local line
  line=$(jq .launches[0].line stdout)
  expect_status 1 omprr replay run.omprr --image "$here/subject_edited" --launch 0
  expect_stdout "^launch 0  changed_l$line  subject.c:$line  different$"
  expect_stdout '^  c: 10 values differ \(gross\)'
  expect_stdout '^    first: c\[20\], at byte offset 160: recorded 63 '
  [[ $(head -n 1 stdout) == 'first divergence: launch 0 '* ]]
}

test_swapped_operands_differ() {
  record
  replay_edited 1 swapped
  expect_json '.launches[0].differences[0] | .variable == "c" and .count == 64'
}

test_parameters_in_another_order_are_bound_by_name() {
  record
  replay_edited 0 reordered
  replay_edited 0 reordered --relocate
}

test_a_changed_input_byte_differs() {
  record
  "$here/flip_input" run.omprr flipped.omprr a 86
  expect_status 1 omprr replay flipped.omprr --launch 0 --json
  expect_json '.launches[0].differences | map([.variable, .first_index, .count]) == [["c", 10, 1]]'
}

test_a_changed_global_differs() {
  record
  "$here/flip_input" run.omprr flipped.omprr gain 6
  expect_status 1 omprr replay flipped.omprr --launch 0 --json
  expect_json '.launches[0].differences[0] | .variable == "c" and .count == 32'

  replay_edited 1 counts
  expect_json '.launches[0].differences | map([.variable, .recorded, .replayed]) ==
    [["tally", "5 (0x00000005)", "6 (0x00000006)"]]'
}

test_a_changed_initialiser_differs_only_where_it_is_used() {
  record
  replay_edited 1 biased
  expect_json '.launches[0].differences | map(.variable) == ["c"]'
  replay_edited 0 moves
}

test_a_launch_that_changed_nothing_needs_other_inputs() {
  record
  expect_status 0 omprr replay run.omprr --launch 6
  expect_stdout 'note: the launch changed nothing'

  replay_edited 1 fills --launch 6
  expect_json '.launches[0].reason_code == "differs_on_derived_inputs"'
  replay_edited 1 fills
  expect_verdicts different identical

  replay_edited 1 fills --launch 6 --poison c
  expect_json '.launches[0].differences[0] | .first_index == 32 and .count == 32'
  expect_status 0 omprr replay run.omprr --launch 6 --poison c
  expect_status 2 omprr replay run.omprr --launch 6 --poison d
  expect_stderr "no selected launch has a variable 'd'; they have: .*c"
}

test_a_changed_layout_is_incomplete() {
  record
  replay_edited 3 laid_out
  expect_json '.launches[0] | .verdict == "incomplete" and (.reason | test("pair: member first of Pair moved"))'
}

test_a_new_parameter_is_incomplete() {
  record
  replay_edited 3 uses_more
  expect_json '.launches[0].reason | test("it uses x, which the recorded launch did not pass")'
}

test_an_image_without_types_is_incomplete() {
  record
  expect_status 3 omprr replay run.omprr --image "$here/subject_edited_lines_only" --kernel swapped --json
  expect_json '.launches[0] | .verdict == "incomplete" and (.reason | test("build it with -g"))'
}

test_a_capture_with_only_line_tables_binds_by_its_map_names() {
  record subject_lines_only
  replay_edited 1 swapped
  expect_json '.launches[0].differences[0] | .variable == "c" and .type == null'
  replay_edited 0 reordered
  replay_edited 3 laid_out
}

test_a_stripped_capture_replays_but_binds_nothing() {
  record subject_stripped
  expect_status 0 omprr replay run.omprr --relocate
  replay_edited 3 swapped
  expect_json '.launches[0].reason | test("the capture does not name them")'
}

test_static_locals_are_restored_and_compared() {
  record
  replay_edited 0 tickets
  expect_verdicts identical identical
  replay_edited 1 tokens
  expect_json '.launches[1].differences | any(.variable == "next_token.token")'
}

test_a_new_static_is_incomplete() {
  record
  expect_status 3 omprr replay run.omprr --image "$here/subject_new_static" --kernel tokens --json
  expect_json '.launches[0].reason | test("next_token.extra, whose value the capture does not hold")'
}

test_function_pointers_follow_their_functions_into_a_new_build() {
  record
  replay_edited 0 calls
}

test_kernels_on_one_line_are_told_apart() {
  record
  replay_edited 1 twins
  expect_verdicts identical different
  expect_json '.launches[1].kernel == .launches[0].kernel + "_1"'
}

test_a_moved_kernel_is_matched_and_says_so() {
  record
  replay_edited 0 moves
  expect_json '.launches[0].notes | any(test("matched to the kernel at subject.c:502"))'
}

test_a_new_sibling_needs_map_kernel() {
  record
  replay_edited 3 gains_sibling
  local old new
  old=$(jq -r .launches[0].kernel stdout)
  new=$(jq -r '.launches[0].reason | capture("one of: (?<first>[^,]*),").first' stdout)
  replay_edited 0 gains_sibling --map-kernel "$old=$old"
  replay_edited 1 gains_sibling --map-kernel "$old=$new"
  expect_status 2 omprr replay run.omprr --image "$here/subject_edited" --map-kernel "$old=nothing"
  expect_stderr "no kernel is called 'nothing'; there are: "
}

test_renumbered_lambdas_need_map_kernel() {
  record forall
  expect_status 0 omprr replay run.omprr --image "$here/forall_rebuilt"
  expect_status 3 omprr replay run.omprr --image "$here/forall_new_lambda" --json
  expect_verdicts failed failed
  local old
  old=$(jq -r .launches[1].kernel stdout)
  # shellcheck disable=SC2016 # The dollars are part of the lambdas' names.
  expect_status 0 omprr replay run.omprr --image "$here/forall_new_lambda" --launch 1 \
    --map-kernel "$old=${old/'$_1'/'$_2'}"
}

test_a_result_holds_the_code_and_the_outputs_of_its_replay() {
  record
  replay_edited 1 swapped -o result.omprr
  expect_status 0 omprr check result.omprr
  expect_status 0 omprr list result.omprr --json
  expect_json '.kind == "result" and (.launches | map([.index, .origin, .verdict]) == [[1, "replayed", "different"]])'
  expect_status 0 omprr replay result.omprr
  expect_status 1 omprr replay result.omprr --image "$here/subject"
}

run_tests
