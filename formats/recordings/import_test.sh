#!/usr/bin/env bash
# Imports what LLVM 19's own recorder writes on the simulated CUDA driver. No
# packaged LLVM writes the new layout, so those files are converted from the old.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/formats/recordings

# Usage: llvm_record PROGRAM FOLDER [NAME=VALUE...]
llvm_record() {
  mkdir "$2"
  # Devices 0 to 3 are the CPU.
  env -C "$2" LD_LIBRARY_PATH="$prefix/lib/omprr/sim" OMP_DEFAULT_DEVICE=4 OMPRR_SIM_LOG=log \
    LIBOMPTARGET_RECORD=1 LIBOMPTARGET_RR_SAVE_OUTPUT=1 OMPRR_SIM_EAGER_STREAMS=1 "${@:3}" "$1" >"$2/messages" 2>&1
}
llvm_record "$here/subject" "$TEST_TMPDIR/subject"
llvm_record "$here/subject_with_globals" "$TEST_TMPDIR/subject_with_globals"

# Usage: take KERNEL [FOLDER]. Copies a kernel's files to k.*, and the driver's
# log of its launch to k.launch.
take() {
  local folder=${2:-$TEST_TMPDIR/subject} file
  for file in "$folder"/*_"$1"[._]*; do
    file=${file##*/}
    cp "$folder/$file" "k.${file#*.}"
  done
  jq -c --arg name "$(jq -r .Name k.json)" 'select(.kernel == $name)' "$folder/log" | tail -n 1 >k.launch
}

import() { expect_status 0 omprr import k.json -o k.omprr "$@"; }

# Gives it the arguments, if there are any, that the driver saw.
import_whole() {
  local arguments
  arguments=$(jq -r '[.parameters[1:][].value] | join(",")' k.launch)
  import ${arguments:+--arguments "$arguments"} "$@"
}

# Usage: replays_as VERDICT STATUS [OPTION...]
replays_as() {
  expect_status "$2" omprr replay k.omprr --simulate --json "${@:3}"
  expect_verdicts "$1"
}

# Usage: refused MESSAGE [OPTION...]
refused() {
  expect_status 2 omprr import k.json -o k.omprr "${@:2}"
  expect_one_message "$1"
  [[ -z $(compgen -G 'k.omprr*') ]] || fail "it left a file"
}

# Usage: edit_descriptor STATEMENTS. jq would round the 64-bit numbers in `d`.
edit_descriptor() {
  python3 -c "import json, struct
d = json.load(open('k.json'))
values = [struct.unpack('q', struct.pack('Q', int(p['value'], 16)))[0] for p in json.load(open('k.launch'))['parameters']]
$1
json.dump(d, open('k.json', 'w'))"
}

to_new_layout() {
  edit_descriptor "
d.update(ArgPtrs=values, VAllocAddr=d.pop('BumpAllocVAStart'), VAllocSize=8 << 30, SharedMemorySize=0,
         NumTeams=d.pop('NumTeamsClause'), NumThreads=d.pop('ThreadLimitClause'), TeamsLimits=[0, 0], ThreadsLimits=[0, 0])
del d['DeviceMemorySize']
old, new = open('k.globals', 'rb').read(), []
while old:
    name, old = old.split(b'\0', 1)
    size, = struct.unpack_from('<I', old)
    new.append(struct.pack('<IQ', len(name) + 1, size) + name + b'\0' + old[4:4 + size])
    old = old[4 + size:]
open('k.globals', 'wb').write(struct.pack('<I', len(new)) + b''.join(new))"
  mv k.memory k.record_input
  mv k.original.output k.record_output
}

# Usage: overwrite FILE OFFSET TEXT
overwrite() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

test_a_recording_lists_checks_and_replays() {
  take scale
  import_whole
  [[ ! -s stderr ]] || fail "nothing is missing"
  expect_status 0 omprr check k.omprr
  expect_status 0 omprr list k.omprr
  expect_stdout 'scale_l[0-9]+ .*cuda:0 \(imported\) .* imported$'
  expect_status 0 omprr list k.omprr --json
  expect_json '.launches[0] | .origin == "imported" and .trip_count == 20000 and .parameter_count == 2 and
    .device.architecture == "sm_90" and (.variables | map([.name, .bytes, .changed])) == [["arena", 80000, true]]'
  replays_as identical 0
  replays_as identical 0 --relocate
  replays_as identical 0 --num-teams 3 --num-threads 64
}

test_a_planted_change_is_caught() {
  take scale
  import_whole --program "$here/subject"
  replays_as identical 0 --image "$here/subject"
  replays_as different 1 --image "$here/subject_changed"
  # values[1] is the first that the factor changes. No parameter lends the arena its name or type.
  expect_json '.launches[0].differences | map([.variable, .first_offset, .kind]) == [["arena", 4, "untyped"]]'
  echo 'rule { variable: "arena" type: "int32" }' >policy
  replays_as different 1 --image "$here/subject_changed" --policy policy
  expect_json '.launches[0].differences | map([.count, .first_index]) == [[19999, 1]]'

  overwrite k.original.output 70001 '\x55'
  import_whole
  replays_as different 1
  expect_json '.launches[0].differences | map([.count, .first_offset]) == [[1, 70001]]'
}

test_without_names_other_code_is_not_bound() {
  take scale
  import_whole
  replays_as incomplete 3 --image "$here/subject_changed"
  expect_json '.launches[0].reason | test("does not name them")'
}

test_the_program_lends_its_other_images() {
  take scale
  refused 'subject_changed: it does not hold the code in k.image' --program "$here/subject_changed"
  import_whole --program "$here/subject"
  replays_as identical 0 --device host
}

test_lost_arguments_are_not_taken_for_values() {
  take scale
  import
  expect_one_message "lacks the kernel's arguments; import it with --arguments"
  expect_status 0 omprr check k.omprr
  replays_as incomplete 3
  expect_json '.launches[0] | .seconds == null and (.reason | test("--arguments"))'
}

test_the_forms_of_an_argument() {
  take scale
  refused 'takes 2 arguments besides its launch environment, not 1' --arguments arena
  local bad
  for bad in '' x 1.5 --1 arena+-1 0x 18446744073709551616; do
    refused "'${bad//+/.}' is not a value" --arguments "arena,$bad"
  done
  import --arguments arena,-7
  replays_as identical 0
  import --arguments 'arena+0x0, -8'
  replays_as different 1
}

test_an_old_descriptor_that_holds_values() {
  take scale
  edit_descriptor "d['ArgPtrs'] = values; d['ArgPtrs'][1] -= 24; d['ArgOffsets'][1] = 24"
  refused 'has its arguments already' --arguments 1,2
  import
  replays_as identical 0
}

test_it_is_no_evidence_about_hardware() {
  take scale
  import_whole --program "$here/subject"
  expect_status 0 omprr list k.omprr --json
  expect_json '.launches[0].device | has("simulated") and .simulated == null'
  replays_as identical 0 --device host -o host.omprr
  expect_status 0 omprr compare k.omprr host.omprr
  expect_status 3 omprr compare k.omprr host.omprr --require cuda --require-hardware
  grep -q 'k.omprr is imported' stdout stderr || fail "the file is not named"
}

test_a_reduction_gets_its_own_launch_environment() {
  take sum
  import_whole
  replays_as identical 0
  replays_as identical 0 --relocate
  # What lies just before the environment is still compared.
  overwrite k.original.output "$(jq '.parameters[0].pointer.offset - 1' k.launch)" '\x55'
  import_whole
  replays_as different 1
}

test_an_environment_out_of_place_gives_no_verdict() {
  take sum
  truncate -s +16 k.memory k.original.output
  edit_descriptor "d['DeviceMemorySize'] += 16"
  import_whole
  replays_as incomplete 3
  expect_json '.launches[0].reason | test("launch environment")'
}

test_the_geometry_is_the_one_that_ran() {
  local kernel
  for kernel in scale generic; do
    take "$kernel"
    import_whole
    replays_as identical 0
    expect_json ".launches[0].geometry | [.blocks, .threads] == $(jq -c '[.grid[0], .block[0]]' k.launch)"
  done
  # Below the kernel's limit, a warp that was counted twice would show.
  llvm_record "$here/subject" "$PWD/limited" OMP_TEAMS_THREAD_LIMIT=96 LIBOMPTARGET_INFO=16
  grep -q '_generic_l.* in Generic mode' limited/messages
  take generic limited
  import_whole
  replays_as identical 0
  expect_json '.launches[0].geometry.threads == 96'
}

test_pointers_in_the_arena_move_with_it() {
  take follow
  import_whole
  replays_as identical 0 --relocate
  expect_json '.launches[0] | .moved_allocations == 1 and .guessed_pointers >= 2'
}

test_a_kernel_with_no_mappings_runs_and_proves_nothing() {
  take empty
  [[ ! -s k.memory ]]
  import
  replays_as incomplete 3
  expect_json '.launches[0] | .seconds != null and (.reason | test("changed nothing"))'
}

test_a_snapshot_before_the_copies_does_not_pass() {
  llvm_record "$here/subject" "$PWD/early" OMPRR_SIM_EAGER_STREAMS=0 || true
  take scale
  if cmp -s k.memory early/*_scale_l*.memory; then fail "the copy was not pending"; fi
  # The snapshot missed the copy, but the kernel got it.
  cp early/*_scale_l*.memory k.memory
  import_whole
  replays_as different 1
  expect_json '.launches[0].notes | any(test("pending copies"))'
}

expect_globals_restored() {
  expect_one_message 'lacks the values of globals, such as counter, after the launch'
  expect_status 0 omprr list k.omprr --json
  expect_json '.launches[0].variables | map([.name, .changed]) == [["arena", true], ["counter", null]]'
  # The arena matches, which it would not with the counter's initial value.
  replays_as incomplete 3
  expect_json '.launches[0] | .differences == [] and (.reason | test("counter"))'
  expect_status 3 omprr compare k.omprr k.omprr
}

test_globals_are_restored_but_cannot_be_verified() {
  take count "$TEST_TMPDIR/subject_with_globals"
  import_whole
  expect_globals_restored
  overwrite k.globals 12 '\x29'
  import_whole
  replays_as different 1
}

test_a_variable_that_was_not_recorded_gives_no_verdict() {
  llvm_record "$data/corpus/static_locals" "$PWD/statics"
  take main statics
  import_whole
  replays_as incomplete 3
  expect_json '.launches[0].reason | test("could not be captured: .*next_random")'
}

test_pointers_into_the_image_give_no_verdict() {
  local program descriptor
  for program in global_pointers virtual_calls; do
    llvm_record "$data/corpus/$program" "$PWD/$program"
    for descriptor in "$program"/*.json; do
      take "$(basename "$descriptor" .json | cut -d_ -f7-)" "$program"
      import_whole
      replays_as incomplete 3
      expect_json '.launches[0].reason | test("the addresses of its")'
    done
  done
}

test_without_its_output_it_runs_unverified() {
  take scale
  rm k.original.output
  import_whole
  expect_one_message 'k.original.output: missing; record with LIBOMPTARGET_RR_SAVE_OUTPUT=1'
  replays_as incomplete 3
  expect_json '.launches[0] | .seconds != null and (.reason | test("k.original.output"))'
}

# Usage: each_short_file_is_named FILE...
each_short_file_is_named() {
  local file size
  for file in "$@"; do
    mv "$file" whole
    for size in $(($(stat -c %s whole) - 1)) $(($(stat -c %s whole) / 2)) 1; do
      head -c "$size" whole >"$file"
      refused "$file: .*short"
    done
    mv whole "$file"
  done
}

test_missing_and_short_files_are_named() {
  take count "$TEST_TMPDIR/subject_with_globals"
  each_short_file_is_named k.{json,image,globals,memory,original.output}
  echo more >>k.original.output
  refused 'k.original.output: .* from another launch'
  rm k.image k.memory k.globals
  refused 'k.image: missing; k.globals: missing; k.memory: missing'
  rm k.json
  refused 'k.json: missing'
}

test_files_that_do_not_belong_together() {
  take count "$TEST_TMPDIR/subject_with_globals"
  printf 'counter\0\1\0\0\0x' >k.globals
  refused 'k.globals: counter has 1 byte here and 4 in k.image'
  cp "$TEST_TMPDIR"/subject/*_scale_l*.image k.image
  refused 'k.image: it has no kernel .*count'
  printf 'BC\xc0\xde' >k.image
  refused 'k.image: it is bitcode'
}

test_bad_descriptors() {
  local change message
  while IFS='|' read -r change message; do
    take scale
    edit_descriptor "$change"
    refused "k.json: .*$message"
  done <<'END'
del d['Name']|"Name" must be a string
d['NumArgs'] = 1 << 40|"NumArgs" must be a whole number from 0 to 8192
d['NumArgs'] = 2|"ArgPtrs" must be a list of 2
d['ArgPtrs'][1] = 1.5|"ArgPtrs" must be a list of 3
d['ArgPtrs'][0] = 5|not a launch environment
d['NumTeamsClause'] = 0|"NumTeamsClause" must be
d['DeviceMemorySize'] = -1|"DeviceMemorySize" must be
d['BumpAllocVAStart'] = 1 << 63|"BumpAllocVAStart" must be
d['x'] = json.loads('[' * 99 + ']' * 99)|nests deeper
d['x'] = 'x' * (1 << 20)|larger than the limit
d = {}|not a recording that omprr knows
END
}

test_no_input_is_replaced() {
  take scale
  cp "$here/subject" program
  sha256sum k.* program >sums
  local file
  for file in k.json ./k.memory k.original.output program; do
    expect_status 2 omprr import k.json --program program -o "$file"
    expect_one_message 'would replace an input'
  done
  sha256sum --quiet --check sums
}

test_the_arena_is_streamed() {
  take scale
  truncate -s 512M k.memory k.original.output
  edit_descriptor "d['DeviceMemorySize'] = 512 << 20"
  (
    ulimit -d $((128 << 10))
    import_whole
  )
  expect_status 0 omprr list k.omprr --json
  expect_json '.launches[0].bytes_read == 536870912'
}

test_the_new_layout() {
  local kernel
  for kernel in sum generic scale; do
    take "$kernel"
    to_new_layout
    import
    # Replay takes the memory that was used, and not the 8 GiB that were reserved.
    OMPRR_SIM_MEMORY_LIMIT=64M replays_as identical 0
    replays_as identical 0 --relocate
  done
  overwrite k.record_output 70001 '\x55'
  import
  replays_as different 1
}

test_the_new_layout_with_globals() {
  take count "$TEST_TMPDIR/subject_with_globals"
  to_new_layout
  each_short_file_is_named k.{json,image,globals,record_input,record_output}
  cp k.globals whole
  overwrite k.globals 0 '\xff\xff\xff\xff'
  refused 'k.globals: .*more than the limit'
  cp whole k.globals
  overwrite k.globals 4 '\x03'
  refused 'k.globals: .*not of its stated length'
  cp whole k.globals
  overwrite k.globals 8 '\xff\xff\xff\xff\xff\xff\xff\xff'
  refused 'k.globals: too short'
  cp whole k.globals
  import
  expect_globals_restored
}

test_the_new_layout_without_its_output() {
  take follow
  to_new_layout
  rm k.record_output
  import
  expect_one_message 'k.record_output: missing; record with LIBOMPTARGET_RECORD_OUTPUT=1'
  rm k.omprr
  truncate -s 16 k.record_input
  refused 'k.record_input: too short'
}

run_tests
