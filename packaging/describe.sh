#!/usr/bin/env bash
# Writes the installed files that depend on the command's help or its version.
# Usage: describe.sh OMPRR FOLDER
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=packaging/version.sh
source "$here/version.sh"
omprr=$1 out=$2
version=$(product_version "$omprr")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: page [COMMAND]
page() {
  printf 'page\t%s\n' "$*"
  "$omprr" "$@" --help | awk -f "$here/help.awk"
}
page >"$work/top"
cp "$work/top" "$work/help"
while IFS=$'\t' read -r kind name _; do
  [[ $kind != command ]] || page "$name"
done <"$work/top" >>"$work/help"

awk -v version="$version" -f "$here/man_page.awk" "$work/help" >"$out/omprr.1"
awk -f "$here/completion.awk" "$work/help" "$here/completion.bash" >"$out/omprr.bash"
sed "s/@VERSION@/$version/" "$here/omprr.pc.in" >"$out/omprr.pc"
cmake -D VERSION="$version" -D OUTPUT="$(realpath "$out")/omprr-config-version.cmake" -P "$here/write_version.cmake"
