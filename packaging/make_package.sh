#!/usr/bin/env bash
# Packs an installed tree. The same files always give the same bytes.
# Usage: make_package.sh PREFIX OUTPUT.deb|OUTPUT.tar.gz
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
prefix=$1 output=$2
read -r _ version _ < <("$prefix/bin/omprr" --version)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022
# The start of 2000. tar warns about times near 0.
export LC_ALL=C SOURCE_DATE_EPOCH=946684800

make_deb() {
  local root=$work/root size
  "$here/copy_tree.sh" "$prefix" "$root/usr"
  gzip -9 -n "$root/usr/share/man/man1/omprr.1"
  cat "$root"/usr/share/doc/omprr/{NOTICE,LICENSE} >"$root/usr/share/doc/omprr/copyright"
  # Not du, whose answer depends on the file system.
  size=$(find "$root" -type f -printf '%s\n' | awk '{ total += int(($1 + 1023) / 1024) } END { print total }')
  mkdir "$root/DEBIAN"
  sed -e "s/@VERSION@/$version/" -e "s/@SIZE@/$size/" "$here/control.in" >"$root/DEBIAN/control"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  chmod -R g-s "$root"
  find "$root" -exec touch --date="@$SOURCE_DATE_EPOCH" {} +
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$output" >/dev/null
}

make_tarball() {
  "$here/copy_tree.sh" "$prefix" "$work/omprr-$version"
  tar -C "$work" --format=gnu --sort=name --numeric-owner --owner=0 --group=0 --mode=g-s \
    --mtime="@$SOURCE_DATE_EPOCH" -c "omprr-$version" | gzip -n >"$output"
}

if [[ $output == *.deb ]]; then make_deb; else make_tarball; fi
