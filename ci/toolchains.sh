#!/usr/bin/env bash
# Fetches the compilers that the default tests leave out, and runs their suites.
# They come from sources that move, so a failure to fetch is no fault of omprr's.
# Usage: toolchains.sh [SUITE...] [BAZEL_OPTION...]
# The suites are clang22, clang22_lto, clang23, flang22 and old_glibc.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=bazel/toolchain.sh
source bazel/toolchain.sh
# shellcheck source=ci/toolchains/fetch.sh
source ci/toolchains/fetch.sh

suites=()
while (($#)) && [[ $1 != -* ]]; do suites+=("$1") && shift; done
((${#suites[@]})) || suites=(clang22 clang22_lto clang23 flang22 old_glibc)
for suite in "${suites[@]}"; do
  [[ $suite =~ ^(clang22|clang22_lto|clang23|flang22|old_glibc)$ ]] || {
    echo "toolchains.sh: there is no suite '$suite'; the top of this script lists them" >&2
    exit 2
  }
done

ensure_toolchain tests
for suite in "${suites[@]}"; do
  if [[ $suite == old_glibc ]]; then fetch old_glibc; else fetch cuda "llvm${suite:5:2}"; fi
done

pattern=$(IFS='|' && echo "${suites[*]}")
found=$(./bazelw query "attr(tags, '\\b($pattern)\\b', attr(tags, toolchain, tests(//...)))")
mapfile -t tests <<<"$found"
./bazelw test --keep_going --test_env=OMPRR_TOOLCHAINS="$toolchains" "$@" "${tests[@]}"
