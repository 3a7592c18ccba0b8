#!/usr/bin/env bash
# A GPU backend on its simulator. Usage: gpu_test.sh BACKEND
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
here=$data/replayer/tests
backend=$1
sdk=$OMPRR_SDK

# Usage: record STATUS PROGRAM [ARGUMENT]
record() { expect_status "$1" omprr record --simulate --device "$backend" -o run.omprr -- "${@:2}"; }
record_mode() { record "$1" "$here/gpu_subject" "$2"; }
replay() { expect_status "$1" omprr replay --simulate run.omprr --json "${@:2}"; }

test_every_output_says_simulated() {
  record_mode 0 none
  expect_stderr 'simulated'
  expect_status 0 omprr devices --simulate
  expect_stdout "^$backend:0 \(simulated\) "
  expect_status 0 omprr replay --simulate run.omprr -o result.omprr
  if grep -v simulated stdout; then fail "a line does not say so"; fi
  local file command
  for file in run.omprr result.omprr; do
    for command in list check; do
      expect_status 0 omprr "$command" "$file"
      expect_stdout simulated
    done
  done
  expect_status 0 omprr replay run.omprr --device host
  expect_stdout 'the recording was simulated'
}

test_without_a_gpu_it_says_why() {
  record_mode 0 none
  export CUDA_VISIBLE_DEVICES='' ROCR_VISIBLE_DEVICES=''
  expect_status 0 omprr devices
  expect_stdout "^$backend +- +unavailable: .*(no driver is installed|no GPU|NO_DEVICE)"
  expect_status 3 omprr replay run.omprr
  expect_stderr 'no device of the recorded kind.*--simulate'
}

test_the_vendors_own_library_without_a_gpu() {
  mkdir real
  if [[ $backend == cuda ]]; then
    ln -s "$sdk/cuda/lib64/stubs/libcuda.so" real/libcuda.so.1
    local cause='cuInit: .*\(34\)' # CUDA_ERROR_STUB_LIBRARY
  else
    ln -s "$sdk/lib/libhsa-runtime64.so.1" "$sdk/lib/libstdc++.so.6" real/
    ln -s "$debian"/usr/lib/x86_64-linux-gnu/lib{drm,drm_amdgpu,elf,numa}.so.? real/
    local cause='finds no GPU'
  fi
  ROCR_VISIBLE_DEVICES='' LD_LIBRARY_PATH=$PWD/real expect_status 0 omprr devices
  expect_stdout "^$backend +- +unavailable: .*$cause"
}

test_a_gpu_among_other_devices() {
  # The CPU's four come first.
  env "OMPRR_SIM_CUDA_DEVICES=0" "OMPRR_SIM_HSA_DEVICES=0" "OMPRR_SIM_${backend^^}_DEVICES=2" \
    OMP_DEFAULT_DEVICE=5 omprr record --simulate -o run.omprr -- "$here/gpu_subject"
  expect_status 0 omprr list run.omprr --json
  expect_json ".launches[0].device | .backend == \"$backend\" and .index == 1 and .simulated"
  replay 0
}

test_simulate_alone_prefers_a_gpu() {
  local other=CUDA
  [[ $backend == hsa ]] || other=HSA
  env "OMPRR_SIM_${other}_DEVICES=0" omprr record --simulate -o run.omprr -- "$here/gpu_subject"
  replay 0
  expect_json ".device.backend == \"$backend\""
}

test_a_capture_replays_on_the_other_backends() {
  record 0 "$data/corpus/kernel_built_tree"
  local other
  for other in host cuda hsa; do
    replay 0 --device "$other"
    expect_json ".device.backend == \"$other\""
  done
}

test_swapped_operands_differ() {
  record_mode 0 none
  replay 1 --image "$here/gpu_subject_edited"
  expect_json '.launches[0].differences[0] | .variable == "c" and .count == 255 and .first_index == 1'
}

test_a_separate_build_for_this_vendor() {
  expect_status 0 omprr record --device host -o run.omprr -- "$here/gpu_subject"
  replay 0 --device "$backend" --image "$here/only_$backend"
  replay 1 --device "$backend" --image "$here/only_${backend}_edited"

  record 0 "$here/only_$backend"
  replay 0 --device host --image "$here/gpu_subject"
  replay 1 --device host --image "$here/gpu_subject_edited"
}

test_refused_addresses_lead_to_relocation() {
  record 0 "$data/corpus/kernel_built_tree"
  OMPRR_SIM_REFUSE_ADDRESSES=1 replay 0
  expect_json 'all(.launches[]; .moved_allocations > 0)'
  OMPRR_SIM_HSA_ROCM=5 OMPRR_SIM_FAIL=cuMemGetAllocationGranularity replay 0
  expect_json 'all(.launches[]; .moved_allocations > 0)'
}

test_refused_addresses_are_named_as_a_cause() {
  record_mode 0 hashes_address
  replay 0
  local cause='.launches[1].reason_code == "addresses_refused"'
  OMPRR_SIM_REFUSE_ADDRESSES=1 replay 3
  expect_json "$cause"
  OMPRR_SIM_REFUSE_ADDRESSES=1 replay 3 --relocate
  expect_json "$cause"

  record 0 "$data/corpus/team_geometry"
  replay 1 --launch 0 --num-teams 2 --num-threads 10 --relocate
  expect_json '.launches[0].notes | length > 0 and all(test("address") | not)'
}

test_a_driver_failure_costs_one_launch() {
  record_mode 0 none
  OMPRR_SIM_FAIL=cuLaunchKernel:2,hsa_amd_profiling_get_dispatch_time:2 replay 3 --jobs 1
  expect_verdicts identical failed
  OMPRR_SIM_MEMORY_LIMIT=1K replay 3
  expect_verdicts failed failed
}

test_a_fault_is_reproduced() {
  record_mode 134 fault
  replay 3
  expect_verdicts identical failed
  expect_json '.launches[1].reason | test("the kernel failed: .*(ILLEGAL_ADDRESS|memory fault at 0x)")'
}

test_a_seed_exposes_a_race() {
  record_mode 0 race
  replay 0
  replay 1 --repetitions 3
  expect_verdicts identical nondeterministic identical
  OMPRR_SIM_SEED=7 replay 1
  expect_verdicts identical nondeterministic identical
}

test_the_device_heap_is_explained() {
  record_mode 0 heap
  replay 3
  expect_verdicts identical incomplete incomplete identical
  expect_json '.launches[1:3] | all(.reason | test("device heap"))'
}

# One worker runs both launches, so the second finds the first's object.
test_the_device_heap_is_noticed_without_types_or_a_faults_address() {
  export OMPRR_SIM_UNHELPFUL=1
  record 0 "$here/only_$backend" heap
  replay 3 --jobs 1
  expect_verdicts identical incomplete incomplete identical
}

test_approximate_instructions_are_listed() {
  record_mode 0 exponential
  replay 0
  expect_json '.launches[1].approximate_instructions | any(test("ex2.approx|v_exp_f32"))'
}

test_the_recorded_geometry_is_used() {
  OMP_TEAMS_THREAD_LIMIT=24 OMPRR_SIM_HSA_COMPUTE_UNITS=3 record 0 "$data/corpus/team_geometry"
  OMP_NUM_TEAMS=1 OMPRR_SIM_HSA_COMPUTE_UNITS=20 replay 0
  expect_json '.launches[0].geometry.threads == 24'
  replay 1 --launch 0 --num-teams 2 --num-threads 10
  expect_json '.launches[0] | .geometry.blocks == 2 and .geometry.threads == 10 and .differences[0].variable == "owners"'
}

test_an_image_for_another_processor_is_refused() {
  expect_status 0 omprr record -o run.omprr -- "$here/subject"
  replay 3 --device "$backend"
  expect_json ".launches[0].reason | test(\"subject has no image for $backend:0 .*only for x86_64\")"
}

test_function_pointers_replay_or_say_why_not() {
  record 0 "$here/function_pointers"
  if [[ $backend == hsa ]]; then
    replay 0
  else
    replay 3
    expect_json 'all(.launches[]; .verdict == "incomplete" and (.reason | test("operation holds a function pointer")))'
  fi
  record 0 "$here/indirect_parameter"
  if [[ $backend == hsa ]]; then
    replay 0
  else
    replay 3
    expect_json '.launches[0].reason_code == "function_pointer"'
  fi
}

run_tests
