#!/usr/bin/env bash
# Copies omprr into a folder. Usage: ./bazelw run //:install -- PREFIX
set -euo pipefail

if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then
  echo "Usage: ./bazelw run //:install -- PREFIX" >&2
  exit 2
fi
built=$PWD/prefix
cd "${BUILD_WORKING_DIRECTORY:-.}"
mkdir -p -- "$1"
target=$(realpath -- "$1")

cd "$built"
find . ! -type d -printf '%P\0' | while IFS= read -r -d '' file; do
  mode=644
  [[ $file == bin/* || $file == *.so ]] && mode=755
  # install replaces a file without writing to it, so a running omprr survives.
  install -D -m "$mode" -- "$file" "$target/$file"
done
echo "Installed $target/bin/omprr"
