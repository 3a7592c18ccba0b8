# shellcheck shell=bash
# Sourced after ci/shell_test.sh. Makes a system that has only glibc 2.28,
# BusyBox and the tarball, which it unpacks as /omprr.

old_system=$TEST_TMPDIR/old_system
old_sysroot=$OMPRR_SDK/portable/x86_64-conda-linux-gnu/sysroot
mkdir -p "$old_system"/{bin,dev,lib64,omprr,proc,tmp,work}
cp -L "$old_sysroot"/lib64/{ld-linux-x86-64,lib{c,dl,m,pthread,rt}}.so.? "$old_system/lib64"
cp -L "$(type -P busybox)" "$old_system/bin"
tar -x -C "$old_system/omprr" --strip-components=1 -f "${data:?}/packaging/omprr.tar.gz"

# Usage: in_old_system [NAME=VALUE...] COMMAND... It runs without privileges, and
# sees the current folder as /work.
in_old_system() {
  # shellcheck disable=SC2016 # For the inner shell.
  busybox unshare -r -m busybox sh -e -c '
    busybox mount --rbind /proc "$0/proc"
    busybox mount --rbind /dev "$0/dev"
    busybox mount --bind . "$0/work"
    exec busybox chroot "$0" /bin/busybox sh -c "cd /work && exec /bin/busybox env -i \"\$@\"" - "$@"' \
    "$old_system" PATH=/omprr/bin OMP_TARGET_OFFLOAD=mandatory "$@"
}
