#!/usr/bin/env bash
# Copies omprr into a folder. Usage: ./bazelw run //:install -- PREFIX
set -euo pipefail

if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then
  echo "Usage: ./bazelw run //:install -- PREFIX" >&2
  exit 2
fi
built=$PWD
cd "${BUILD_WORKING_DIRECTORY:-.}"
mkdir -p -- "$1"
target=$(realpath -- "$1")

"$built/packaging/copy_tree.sh" "$built/prefix" "$target"
echo "Installed $target/bin/omprr"
