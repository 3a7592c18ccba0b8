#!/usr/bin/env bash
# Uses the tarball where there is nothing but glibc 2.28. No packaged libomptarget
# runs there, so ci/toolchains/old_glibc_test.sh does the recording.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=packaging/old_glibc.sh
source packaging/old_glibc.sh

test_it_is_that_glibc() {
  expect_status 0 in_old_system /lib64/libc.so.6
  expect_stdout 'version 2\.28'
}

test_the_cpu_and_the_cuda_simulator_replay() {
  omprr record -o run.omprr --device host -- "$data/corpus/structs"
  expect_status 0 in_old_system omprr replay run.omprr --json -o host.omprr
  expect_json '.verified > 0 and all(.launches[]; .verdict == "identical")'
  expect_status 0 in_old_system omprr replay run.omprr --simulate --device cuda --sanitize -o cuda.omprr
  expect_status 0 in_old_system omprr compare run.omprr host.omprr cuda.omprr --html report.html
  expect_status 0 in_old_system omprr devices
  expect_stdout 'glibc 2\.28'
}

test_the_hsa_simulator_says_what_it_needs() {
  omprr record -o run.omprr --device host -- "$data/corpus/structs"
  expect_status 3 in_old_system omprr replay run.omprr --simulate --device hsa
  grep -q 'needs libLLVM.so.19.1' stdout stderr
}

run_tests
