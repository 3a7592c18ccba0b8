#!/usr/bin/env bash
# Copies the built tree, with the modes that its files have when installed.
# Usage: copy_tree.sh FROM TO
set -euo pipefail

# Beside a program, Bazel keeps files of its own.
find "$1" \( -name 'omprr.runfiles*' -o -name omprr.repo_mapping \) -prune -o ! -type d -printf '%P\0' | while IFS= read -r -d '' file; do
  mode=644
  [[ /$file == */bin/* || $file == *.so ]] && mode=755
  # install replaces a file without writing to it, so a running omprr survives.
  install -D -m "$mode" -- "$1/$file" "$2/$file"
done
