#!/usr/bin/env bash
# Packs omprr, the corpus, the probes and the libraries that they need, apart from glibc.
# Usage: make_gpu_bundle.sh ARCHIVE OMPRR RUN_SCRIPT FILE...
set -euo pipefail

archive=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/omprr-gpu-bundle
cp -R -L "$(dirname "$(dirname "$2")")" "$bundle"
chmod -R u+w "$bundle"
mkdir "$bundle/corpus" "$bundle/probes" "$bundle/deps" "$bundle/fallback"
cp -L "$3" "$bundle/run.sh"
for file in "${@:4}"; do
  if [[ $file == */corpus/* ]]; then cp -L "$file" "$bundle/corpus"; else cp -L "$file" "$bundle/probes"; fi
done

while read -r name _; do echo "$bundle/corpus/$name"; done <"$bundle/corpus/programs.txt" >"$work/files"
find "$bundle/bin" "$bundle/lib" -type f \( -path '*/bin/omprr*' -o -name '*.so*' \) >>"$work/files"
printf '%s\n' "$bundle"/probes/{driver,ptx_forms} >>"$work/files"
xargs -d '\n' ldd <"$work/files" | awk '$2 == "=>" { print $1, $3 }' | sort -u -k1,1 >"$work/libraries"
while read -r name path; do
  case $name in
    libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.*) ;;
    # A GPU's driver may need a later version of these than ours.
    libstdc++.so.* | libgcc_s.so.*) cp -L "$path" "$bundle/fallback/$name" ;;
    *) cp -L "$path" "$bundle/deps/$name" ;;
  esac
done <"$work/libraries"

tar -C "$work" --sort=name --owner=0 --group=0 --mtime=@0 -c omprr-gpu-bundle |
  xz --x86 --lzma2=preset=4,dict=16MiB --threads=0 >"$archive"
