# shellcheck shell=bash
# Unpacks Debian packages into a folder, without root. apt gets lists and a
# cache of its own, and an empty status file, so it neither reads nor changes
# what the system has installed.

# Prints the system's mirrors of Debian 12, as "URI SUITE".
debian_12_mirrors() {
  # shellcheck disable=SC2016 # These are apt's own variables.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
    awk '$2 ~ /^bookworm(-updates|-security)?$/ && $3 == "main" { print $1, $2 }' | sort -u
}

# Usage: open_apt FOLDER <MIRRORS. Sets apt_folder, for private_apt.
open_apt() {
  local uri suite
  apt_folder=$1
  rm -rf "$apt_folder/new"
  mkdir -p "$apt_folder"/{lists/partial,archives/partial,empty}
  : >"$apt_folder/status"
  while read -r uri suite; do
    printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
      deb "$uri" "$suite" deb-src "$uri" "$suite"
  done >"$apt_folder/sources.list"
  cat >"$apt_folder/apt.conf" <<END
#clear APT::Update;
#clear DPkg;
Dir::State "$apt_folder";
Dir::State::status "$apt_folder/status";
Dir::Cache "$apt_folder";
Dir::Etc::sourcelist "$apt_folder/sources.list";
Dir::Etc::sourceparts "$apt_folder/empty";
Dir::Etc::preferences "$apt_folder/status";
Dir::Etc::preferencesparts "$apt_folder/empty";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
END
  private_apt update --error-on=any
}

private_apt() { apt-get -c "$apt_folder/apt.conf" -qq --yes "$@" >&2; }

# Prints the packages and all that they depend on.
with_dependencies() {
  apt-get -c "$apt_folder/apt.conf" --simulate install "$@" | awk '$1 == "Inst" { print $2 }'
}

# Usage: unpack_deb ROOT PACKAGE.deb. The list of its files marks it as done.
unpack_deb() {
  local name=${2##*/}
  name=${name%%_*}
  # LLVM's own archives fill 700 MB, and nothing links them.
  dpkg-deb --fsys-tarfile "$2" |
    tar -x -v -C "$1" --no-same-owner --keep-directory-symlink \
      --exclude='./usr/lib/llvm-*/lib/lib'{LLVM,clang,Polly,MLIR}'[A-Za-z]*.a' >"$1/.files/$name.partial" &&
    mv "$1/.files/$name.partial" "$1/.files/$name.new"
}

# Usage: unpack_packages ROOT PACKAGE... Leaves those that are there already.
unpack_packages() {
  local root=$1 package missing=()
  mkdir -p "$root/.files" "$apt_folder/new"
  for package in "${@:2}"; do
    [[ -e $root/.files/$package || -e $root/.files/$package.new ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  (cd "$apt_folder/new" && private_apt download "${missing[@]}")
  export -f unpack_deb
  # shellcheck disable=SC2016 # For the inner shell.
  find "$apt_folder/new" -name '*.deb' -print0 |
    xargs -0 -n 1 -P "$(nproc)" bash -o pipefail -c 'unpack_deb "$0" "$1"' "$root"
  rm -r "$apt_folder/new"
}

# Usage: relocate_packages ROOT [LOADER]. Makes the packages that were just
# unpacked run where they lie, on the system's glibc unless a loader is named.
relocate_packages() {
  local root=$1 patchelf=$OMPRR_TOOLS/bin/patchelf list file target own libraries=$1/usr/lib/x86_64-linux-gnu
  for list in "$root"/.files/*.new; do
    [[ -e $list ]] || continue
    while read -r file; do
      file=$root/${file#./}
      if [[ -L $file ]]; then
        target=$(readlink "$file")
        [[ $target != /* || $target == "$root"/* ]] || ln -sfn "$root$target" "$file"
      fi
      # Debian 12's glibc is only for the linker, and stays off the search path.
      [[ $list != */libc6.new ]] || continue
      [[ $file != "$root"/lib/x86_64-linux-gnu/*.so* ]] || ln -sfn "$file" "$libraries/${file##*/}"
      [[ -f $file && ! -L $file && (-x $file || $file == *.so*) ]] || continue
      # Scripts and static programs have nothing to find.
      [[ -n $("$patchelf" --print-needed "$file" 2>/dev/null) ]] || continue
      own=:$("$patchelf" --print-rpath "$file")
      own=${own//:\/usr\//:$root/usr/}
      own=${own#:}
      "$patchelf" --set-rpath "${own:+$own:}$libraries:$libraries/blas:$libraries/lapack" "$file"
      if [[ -n ${2:-} ]] && "$patchelf" --print-interpreter "$file" &>/dev/null; then
        "$patchelf" --set-interpreter "$2" "$file"
      fi
    done <"$list"
    mv "$list" "${list%.new}"
  done
}

# Usage: unpack_source FOLDER PACKAGE [TAR_ARGUMENT...]. Takes upstream's archive.
unpack_source() {
  local download=$apt_folder/source
  rm -rf "$download"
  mkdir -p "$1" "$download"
  (cd "$download" && private_apt source --download-only --tar-only "$2") || return
  PATH=$PATH:$OMPRR_SDK/debian/usr/bin tar -x -C "$1" --no-same-owner --strip-components=1 -f "$download"/*.orig.tar.*z "${@:3}"
  rm -r "$download"
}
