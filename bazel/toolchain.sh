# shellcheck shell=bash
# Sourced by ./bazelw and the checks. `ensure_toolchain` installs the packages
# listed in third_party/ and exports where the conda-forge ones are.

package_lists="$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../third_party"
cache="${OMPRR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/omprr}"

say() { echo "bazelw: $*" >&2; }

listed() { grep -v -E '^(#|$)' "$package_lists/$1"; }

# A folder named after the list, so that changing a pin gives a new install.
prefix_for() { echo "$cache/$1-$(listed "conda-$1.txt" | cksum | cut -d' ' -f1)"; }

missing_debian_packages() {
  local wanted installed package
  mapfile -t wanted < <(listed debian-packages.txt)
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null || true)
  for package in "${wanted[@]}"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
  done
}

install_debian_packages() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    command -v sudo >/dev/null || return 1
    as_root=(sudo)
    [[ -t 0 ]] || as_root+=(--non-interactive)
  fi
  say "installing Debian packages: $*"
  "${as_root[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >&2
}

# Usage: create_conda_prefix PREFIX LIST [INSTALLER_FLAG...]
create_conda_prefix() {
  local prefix=$1 list=$2 installer specs
  shift 2
  mapfile -t specs < <(listed "$list")
  for installer in micromamba mamba conda; do
    command -v "$installer" >/dev/null || continue
    say "installing from conda-forge into $prefix: ${specs[*]}"
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" \
      --override-channels --channel conda-forge "$@" "${specs[@]}" >&2
    return
  done
  return 1
}

install_tools() {
  create_conda_prefix "$OMPRR_TOOLS" conda-tools.txt || return
  echo "build --disk_cache='$cache/disk'" >"$OMPRR_TOOLS/cache.bazelrc"
}

install_sdk() {
  create_conda_prefix "$OMPRR_SDK" conda-sdk.txt --no-deps || return
  # Clang accepts a --cuda-path only if it has these four folders.
  mkdir -p "$OMPRR_SDK/cuda" &&
    ln -s ../bin ../nvvm ../targets/x86_64-linux/include "$OMPRR_SDK/cuda/" &&
    ln -s ../targets/x86_64-linux/lib "$OMPRR_SDK/cuda/lib64" &&
    ln -sfn "$OMPRR_SDK" "$cache/sdk" # Where `omprr flags` looks.
}

# Usage: install_once PREFIX INSTALLER. The stamp comes last, so an interrupted
# install is done again.
install_once() {
  [[ -e $1/.complete ]] && return
  mkdir -p "$cache" || return
  (
    flock 9
    [[ -e $1/.complete ]] || { "$2" && touch "$1/.complete"; }
  ) 9>"$cache/install.lock"
}

ensure_toolchain() {
  local missing needs=()
  OMPRR_TOOLS=$(prefix_for tools)
  OMPRR_SDK=$(prefix_for sdk)
  export OMPRR_TOOLS OMPRR_SDK

  mapfile -t missing < <(missing_debian_packages)
  if ((${#missing[@]})) && ! install_debian_packages "${missing[@]}"; then
    needs+=("Debian 12 packages. As root: apt-get install --no-install-recommends ${missing[*]}")
  fi
  local conda="micromamba, mamba or conda on PATH, to install from conda-forge:"
  install_once "$OMPRR_TOOLS" install_tools ||
    needs+=("$conda $(listed conda-tools.txt | paste -s -d' ')")
  install_once "$OMPRR_SDK" install_sdk ||
    needs+=("$conda $(listed conda-sdk.txt | paste -s -d' ')")

  ((${#needs[@]})) || return 0
  say "could not install everything. Still needed:"
  printf '  - %s\n' "${needs[@]}" >&2
  return 1
}
