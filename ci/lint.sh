#!/usr/bin/env bash
# Checks formatting and runs the linters. With --fix, formats the sources instead.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=bazel/toolchain.sh
source bazel/toolchain.sh
ensure_toolchain checks
PATH=$OMPRR_SDK/programs:$PATH

# Prints the project's files that match any of the patterns, committed or not.
sources() {
  git ls-files --cached --others --exclude-standard -- "$@" |
    while read -r file; do [[ ! -e $file ]] || echo "$file"; done
}

mapfile -t c_files < <(sources '*.c' '*.cc' '*.h' '*.proto')
mapfile -t bazel_files < <(sources MODULE.bazel WORKSPACE '*BUILD' '*.bzl')
mapfile -t shell_files < <(sources bazelw .ci/run '*.sh' '*.bash')

# Debian's rules_cc lacks the files that these warnings ask to load from.
native_rules=-native-cc-common,-native-cc-info
buildifier=(buildifier "--warnings=$native_rules")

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
mapfile -t python_files < <(sources '*.py')
echo "ruff and mypy: ${#python_files[@]} files"
ruff check --no-cache --quiet "${python_files[@]}"
ruff format --no-cache --quiet --check --line-length 120 "${python_files[@]}"
# Spack is not installed, so its types are unknown.
mypy --cache-dir=/dev/null --strict --ignore-missing-imports --allow-subclassing-any --no-error-summary "${python_files[@]}"
echo "actionlint"
actionlint -config-file ci/actionlint.yaml ci/github-workflow.yml
echo "clang-tidy"
./bazelw build --config=tidy //...
