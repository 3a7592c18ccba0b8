#!/usr/bin/env bash
# Checks formatting and runs the linters. With --fix, formats the sources instead.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=bazel/toolchain.sh
source bazel/toolchain.sh
ensure_toolchain

# Prints the project's files that match any of the patterns, committed or not.
sources() {
  git ls-files --cached --others --exclude-standard -- "$@" |
    while read -r file; do [[ ! -e $file ]] || echo "$file"; done
}

mapfile -t c_files < <(sources '*.c' '*.cc' '*.h' '*.proto')
mapfile -t bazel_files < <(sources WORKSPACE '*BUILD' '*.bzl')
mapfile -t shell_files < <(sources bazelw .ci/run '*.sh' '*.bash')

# Bazel 7 has the C++ and shell rules built in, and Debian's rules_cc lacks the
# files that these warnings ask to load them from.
native_rules=-native-cc-binary,-native-cc-common,-native-cc-info,-native-cc-library
native_rules+=,-native-cc-test,-native-sh-binary,-native-sh-library,-native-sh-test
buildifier=("$OMPRR_TOOLS/bin/buildifier" "--warnings=$native_rules")

if [[ ${1:-} == --fix ]]; then
  clang-format-19 -i "${c_files[@]}"
  "${buildifier[@]}" --lint=fix "${bazel_files[@]}"
  exit
fi

echo "clang-format: ${#c_files[@]} files"
clang-format-19 --dry-run --Werror "${c_files[@]}"
echo "type names"
mapfile -t headers < <(sources '*.h')
awk -f ci/unique_types.awk "${headers[@]}"
echo "buildifier: ${#bazel_files[@]} files"
"${buildifier[@]}" --mode=check --lint=warn "${bazel_files[@]}"
echo "shellcheck: ${#shell_files[@]} files"
shellcheck --external-sources "${shell_files[@]}"
echo "actionlint"
"$OMPRR_TOOLS/bin/actionlint" -config-file ci/actionlint.yaml ci/github-workflow.yml
echo "clang-tidy"
./bazelw build --config=tidy //...
