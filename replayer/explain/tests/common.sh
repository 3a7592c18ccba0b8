# shellcheck shell=bash
# For tests of sources that mark each cause with a comment, "// cause: KIND".
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh

# Usage: compile OUTPUT TARGETS ARGUMENT...
compile() {
  local flags
  read -r -a flags < <(omprr flags --explain --targets "$2")
  "${compiler:-clang-19}" -O2 -w "${flags[@]}" "${@:3}" -lm -o "$1"
}

# Each prints "FILE:LINE KIND" for every cause.
marked_causes() {
  grep -H -n -o '// cause: [a-z_ ]*' "$@" | sed 's|.*/\([^/]*:[0-9]*\)://|\1://|' |
    awk '{ sub("://", "", $1); for (i = 3; i <= NF; ++i) print $1, $i }' | sort -u
}

named_causes() {
  jq -r '.launches[].causes[] | "\(.file // "" | sub(".*/"; "")):\(.line) \(.kind)"' stdout | sort -u
}
