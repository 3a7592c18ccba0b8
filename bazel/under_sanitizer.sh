#!/usr/bin/env bash
# Usage: under_sanitizer.sh asan|tsan COMMAND...
# Gives every process the sanitizer's runtime, so that programs built without it
# can load the recorder and the simulators. A report from any of them is a failure,
# even where the test expected that process to fail.
set -euo pipefail
export OMPRR_SANITIZER=$1
llvm=$(dirname "$(dirname "$(realpath "$(type -P clang-19)")")")
runtime=$llvm/lib/clang/19/lib/linux/libclang_rt.$1-x86_64.so
shift

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

# Tests crash kernels and exhaust memory on purpose.
common=log_path=$reports/report:allocator_may_return_null=1
common+=:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0
common+=:external_symbolizer_path=$llvm/bin/llvm-symbolizer
# A script's tools leak.
leaks=1
[[ $(head -c 2 "$1") != '#!' ]] || leaks=0
export ASAN_OPTIONS=$common:detect_leaks=$leaks:verify_asan_link_order=0
# liboffload does not free the images that it is given, or what LLVM reads from them.
printf 'leak:%s\n' libLLVMOffload.so libLLVM.so.22 >"$reports/known_leaks"
export LSAN_OPTIONS=suppressions=$reports/known_leaks:print_suppressions=0
export UBSAN_OPTIONS=$common:print_stacktrace=1
export TSAN_OPTIONS=$common:ignore_noninstrumented_modules=1:die_after_fork=0:atexit_sleep_ms=0
# libomp never joins its helper threads.
TSAN_OPTIONS+=:report_thread_leaks=0

if [[ -v TEST_TMPDIR && ! -v TESTBRIDGE_TEST_ONLY ]]; then
  GTEST_FILTER=-$(sed -n -E "s/^(both|$OMPRR_SANITIZER) //p" bazel/sanitizer_exclusions.txt | paste -s -d :)
  export GTEST_FILTER
fi

status=0
LD_PRELOAD=$runtime "$@" || status=$?
if grep -q -r -E 'SUMMARY: |ERROR: |FATAL: |runtime error: ' "$reports"; then
  cat "$reports"/*
  exit 1
fi
exit $status
