#!/usr/bin/env bash
# Writes the installed files that depend on the command's options or its version.
# Usage: describe.sh DESCRIBE_COMMAND FOLDER
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
describe=$1 out=$2
version=$("$describe" version)

"$describe" man >"$out/omprr.1"
"$describe" completion <"$here/completion.bash" >"$out/omprr.bash"
for file in omprr.pc omprr-config-version.cmake; do
  sed "s/@VERSION@/$version/" "$here/$file.in" >"$out/$file"
done
