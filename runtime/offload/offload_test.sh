#!/usr/bin/env bash
# offload:* on the simulated drivers: what it is called, when it is chosen, and
# what comes of each gap in liboffload's API. The corpus tests the rest.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
subject=$data/runtime/offload/subject

# Usage: record STATUS BACKEND [MODE]
record() { expect_status "$1" omprr record --simulate --device "$2" -o run.omprr -- "$subject" "${@:3}"; }
# Usage: replay STATUS SELECTOR OPTION...
replay() { expect_status "$1" omprr replay --simulate run.omprr --json --device "${@:2}"; }

test_devices_names_the_gpu_underneath() {
  OMPRR_SIM_CUDA_DEVICES=2 expect_status 0 omprr devices --simulate
  expect_stdout '^offload:1 \(cuda:1, simulated\) +sm_90 .*liboffload: 22\.'
  expect_stdout '^offload:2 \(hsa:0, simulated\) +gfx90a:sramecc\+:xnack- '
  expect_status 0 omprr devices --simulate --json
  expect_json '[.devices[] | [.backend, .index, .vendor_backend, .vendor_index]]
    == [["host", 0, null, null], ["cuda", 0, null, null], ["hsa", 0, null, null],
        ["offload", 0, "cuda", 0], ["offload", 1, "hsa", 0]]'
}

test_it_says_why_it_is_unavailable() {
  OMPRR_SIM_CUDA_DEVICES=0 OMPRR_SIM_HSA_DEVICES=0 expect_status 0 omprr devices --simulate
  expect_stdout '^offload +- +unavailable: liboffload has no GPU.*cuda: .*NO_DEVICE.*hsa: .*no GPU'
  OMPRR_SIM_FAIL=cuDevicePrimaryCtxRetain expect_status 0 omprr devices --simulate
  expect_stdout '^offload +- +unavailable: olInit: .*cuDevicePrimaryCtxRetain'
  # The second call is liboffload's, and finds no device.
  OMPRR_SIM_FAIL=cuInit:2=100 OMPRR_SIM_HSA_DEVICES=0 expect_status 0 omprr devices --simulate
  expect_stdout "^offload +- +unavailable: .*cuda: liboffload starts 0 of the driver's 1 GPUs"
}

test_only_offload_needs_liboffload() {
  record 0 cuda
  LD_DEBUG=files replay 0 '*:gpu'
  expect_stderr libomprr_hsa
  if grep -q -i 'lib[a-z_]*offload' stderr; then fail "it was loaded"; fi

  # omprr looks where the loader does, and beside any Clang that it can find.
  touch libLLVMOffload.so.2{2,3}.1
  # shellcheck disable=SC2317 # expect_status calls it.
  omprr() { LD_LIBRARY_PATH=$PWD PATH=$PWD OMPRR_SDK='' HOME=$PWD "$prefix/bin/omprr" "$@"; }
  expect_status 0 omprr devices --simulate
  expect_stdout "^offload +- +unavailable: LLVM 22's or 23's liboffload is not installed .*liboffload-22"
  expect_status 3 omprr replay --simulate run.omprr --device offload
  expect_one_message "no device matches 'offload'; offload: LLVM 22's or 23's liboffload"
  replay 0 'offload;cuda'
  expect_json '.device.backend == "cuda"'
}

test_the_label_follows_the_driver_that_runs() {
  record 0 cuda
  # A machine that has only the versioned name, and another file under the other.
  mkdir drivers
  cp "$prefix/lib/omprr/sim/libcuda.so.1" drivers/
  touch drivers/libcuda.so
  LD_LIBRARY_PATH=$PWD/drivers CUDA_VISIBLE_DEVICES='' expect_status 0 omprr replay run.omprr --device offload:0
  expect_stdout 'on offload:0 \(cuda:0, simulated\): 1 identical'
}

test_a_broken_driver_does_not_stop_the_other() {
  mkdir drivers
  cp "$prefix"/lib/omprr/sim/*.so.1 drivers/
  LD_LIBRARY_PATH=$PWD/drivers OMPRR_SIM_FAIL=cuInit CUDA_VISIBLE_DEVICES='' expect_status 0 omprr devices
  expect_stdout '^offload:0 \(hsa:0, simulated\)'
}

test_it_is_chosen_only_by_name() {
  record 0 hsa
  replay 0 'offload:*' -o result.omprr
  expect_json '.device | .backend == "offload" and .vendor_backend == "hsa" and .simulated'
  replay 0 'offload;!hsa'
  expect_json '.device.vendor_backend == "cuda"'
  expect_status 3 omprr replay --simulate run.omprr --device '*:gpu;!cuda;!hsa'
  expect_status 0 omprr replay --simulate result.omprr --json
  expect_json '.device.backend == "hsa"'
}

test_recording_is_refused() {
  expect_status 2 omprr record --simulate --device 'offload:*' -o run.omprr -- touch ran
  expect_one_message 'offload is only for replay.*record on cuda, hsa or \*:gpu'
  [[ ! -e ran && ! -e run.omprr ]]
}

test_a_result_counts_for_its_vendor() {
  record 0 host
  replay 0 offload:0 -o result.omprr
  expect_status 0 omprr compare run.omprr result.omprr --require cuda,offload
  expect_stdout 'offload:0 \(cuda:0, simulated\)'
  expect_status 3 omprr compare run.omprr result.omprr --require hsa
  expect_status 3 omprr compare run.omprr result.omprr --require-hardware
  replay 0 cuda -o direct.omprr
  expect_status 3 omprr compare run.omprr direct.omprr --require offload

  echo 'rule { device: "cuda" skip: true reason: "a test" }' >policy
  expect_status 3 omprr replay --simulate run.omprr --json --device offload:0 --policy policy
  expect_verdicts skipped
  replay 0 offload:1 --policy policy
  expect_verdicts identical
}

test_an_address_used_as_a_number_is_incomplete() {
  record 0 cuda address_as_number
  replay 0 cuda
  replay 3 offload
  expect_verdicts incomplete identical
  expect_json '.launches[0].reason | test("liboffload had to move the memory.*--device cuda")'
}

test_a_fault_is_a_failure() {
  local vendor
  for vendor in cuda hsa; do
    record 134 "$vendor" fault
    replay 3 offload
    expect_verdicts failed
  done
}

test_the_geometry_is_exact() {
  # liboffload adds the main thread's warp to what it is asked for.
  record 0 cuda generic
  OMPRR_SIM_LOG=log replay 0 offload --launch 0
  [[ $(jq -c .block log) == '[96,1,1]' ]]

  # It cuts a block to what the registers allow.
  record 0 cuda registers
  replay 0 cuda --launch 0
  local threads
  threads=$(jq '.launches[0].geometry.threads' stdout)
  ((threads > 256 && threads < 1024))
  rm log
  OMPRR_SIM_LOG=log replay 0 offload --launch 0
  expect_json ".launches[0].geometry.threads == $threads"
  [[ $(jq '.block[0]' log) == "$threads" ]]
}

test_the_recorded_stack_and_heap_sizes_are_used() {
  LIBOMPTARGET_STACK_SIZE=20480 record 0 hsa recursion
  OMPRR_SIM_LOG=log replay 0 offload --launch 0
  [[ $(jq .private_bytes log) == 20480 ]]

  # The default heap is too small for the block.
  LIBOMPTARGET_HEAP_SIZE=$((64 << 20)) record 0 cuda allocation
  replay 0 offload
}

run_tests
