#!/usr/bin/env bash
# `omprr dump`, as NumPy reads it.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/cli/tests

# The program's last kernel aborts.
record() { expect_status 134 omprr record -o run.omprr --launches all -- "$here/${1:-variables}"; }

# Usage: dump LAUNCH NAME [OPTION...]. Writes NAME.npy.
dump() { expect_status 0 omprr dump run.omprr --launch "$1" --var "$2" -o "$2.npy" "${@:3}"; }

# Runs the Python on the standard input, in which v(NAME) loads NAME.npy.
check() {
  python3 -W error -c "import numpy as np
v = lambda name: np.load(name + '.npy')
$(cat)"
}

test_numbers_before_and_after() {
  record
  dump 0 ramp --before
  mv ramp.npy before.npy
  dump 0 ramp
  expect_stdout '^wrote ramp.npy: ramp after launch 0 on host:0: double, shape \(50001,\)'
  local name
  for name in tail scale shift total table; do dump 0 $name; done
  dump 0 seeds --before
  check <<'EOF'
assert v('before').dtype == '<f8' and np.array_equal(v('before'), np.arange(50001))
assert np.array_equal(v('ramp'), 2.5 * np.arange(50001))
assert np.array_equal(v('tail'), v('ramp')[10000:])
assert (v('scale').dtype, v('scale').shape, v('scale')) == ('<f4', (), 2.5)
assert (v('shift').dtype, v('shift')) == ('<i2', -3)
assert (v('total').dtype, v('total').shape, v('total')) == ('<i4', (), 25005)
assert v('table').tolist() == [[1, 2, 3], [4, 5, 60]]
assert v('seeds').tolist() == [7, 8]
EOF
}

test_shapes_and_sections() {
  record
  dump 1 grid
  dump 1 rows
  expect_stdout 'it starts at element 10 of rows'
  dump 1 flat
  expect_stdout 'it starts at element 40 of flat'
  check <<'EOF'
assert v('grid').shape == (4, 5) and v('grid')[3, 4] == 50 and v('grid')[1, 2] == 7
assert np.array_equal(v('rows'), np.arange(10, 25).reshape(3, 5))
assert v('flat').tolist() == list(range(40, 48))
EOF
}

test_structs() {
  record
  dump 2 bodies
  dump 2 odd
  expect_stdout 'bit-fields of Odd'
  expect_stdout 'the union'
  dump 2 holder
  expect_stdout 'only part of it was mapped'
  dump 2 holder.data
  check <<'EOF'
bodies, odd = v('bodies'), v('odd')
assert bodies.dtype.names == ('tag', 'position', 'moving', 'spin') and bodies.itemsize == 48
assert bodies['position'].tolist() == [[1, 2, 3], [5, 6, 7]]
assert bodies['moving'].dtype == bool and bodies['moving'].tolist() == [False, True]
assert bodies['spin']['axis'].tolist() == [4, -8] and bodies['spin']['rate'][1] == 1.5
assert odd.shape == () and odd['id'] == 14 and odd['wave'] == 1 - 2j and odd['wide'] == 0.25
assert (odd['shadowed'], odd['shadowed#2']) == (ord('x'), ord('y'))
assert odd['bytes_17'].tobytes()[0] & 7 == 5 and odd['either'].tobytes() == b'\x09\0\0\0'
# libomptarget rounds the start down to 8 bytes.
assert v('holder').dtype.names == ('before', 'count', 'data') and v('holder')['count'] == 3
assert v('holder.data').tolist() == [1, 2, 30]
EOF
}

test_one_of_several_with_a_name() {
  record
  expect_status 2 omprr dump run.omprr --launch 6 --var 'the memory behind head' -o x.npy
  expect_one_message "choose one from 'the memory behind head#1' to 'the memory behind head#2'"
  dump 6 head
  expect_status 0 omprr dump run.omprr --launch 6 --var 'the memory behind head#2' -o last.npy
  check <<'EOF'
assert v('head')['value'].tolist() == [4] and v('last').view('<i4')[2] == 1
EOF
}

test_without_types() {
  record variables_lines_only
  dump 1 flat
  expect_stdout 'untyped bytes'
  expect_stdout 'its type is unknown'
  expect_stdout 'it starts at byte 160 of flat'
  mv flat.npy bytes.npy
  echo 'rule { variable: "flat" type: "int32" } rule { variable: "scale" type: "float" }' >policy
  dump 1 flat --policy policy
  dump 0 scale --policy policy
  check <<'EOF'
assert v('flat').tolist() == list(range(40, 48)) and v('scale') == 2.5
assert v('bytes').dtype == 'u1' and v('bytes').tobytes() == v('flat').tobytes()
EOF
}

test_a_result_gives_its_own_outputs() {
  expect_status 0 omprr record -o heat.omprr --device host -- "$data/corpus/heat"
  expect_status 1 omprr replay heat.omprr --image "$data/corpus/heat_changed" -o run.omprr
  dump 0 next
  expect_status 0 omprr dump heat.omprr --launch 0 --var next -o recorded.npy
  check <<'EOF'
assert v('recorded')[1128] == 128 and v('next')[1128] == np.nextafter(128, 129)
EOF
  expect_status 2 omprr dump heat.omprr --launch 3 --var next -o x.npy
  expect_one_message 'launch 3 was not captured; record again with'
}

test_what_cannot_be_dumped() {
  record
  dump 7 last --before
  check <<<'assert v("last") == 41'
  echo '' >policy
  local pattern words
  while read -r pattern words; do
    # shellcheck disable=SC2086
    expect_status 2 omprr dump run.omprr $words
    expect_stderr "$pattern"
  done <<'EOF'
never.finished --launch 7 --var last -o x.npy
private.copy --launch 0 --var seeds -o x.npy
it.has:.*ramp --launch 0 --var nothing -o x.npy
has.no.launch --launch 8 --var last -o x.npy
replace.its.input --launch 0 --var ramp -o run.omprr
replace.the.policy --launch 0 --var ramp --policy policy -o policy
cannot.create --launch 0 --var ramp -o missing/x.npy
launch.is.required --var ramp -o x.npy
EOF
  [[ $(echo x.npy*) == 'x.npy*' ]]
  expect_status 0 omprr check run.omprr

  truncate -s -5 run.omprr
  expect_status 2 omprr dump run.omprr --launch 0 --var total -o total.npy
  expect_one_message 'cut short'
  check <<<'assert v("total") == 25005'
}

run_tests
