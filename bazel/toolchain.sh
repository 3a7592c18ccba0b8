# shellcheck shell=bash
# Sourced by ./bazelw and the checks. `ensure_toolchain` unpacks the packages
# listed in third_party/ into the cache, and exports where they are. It needs no
# root, and touches no system package.

scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=$(readlink -m "${OMPRR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/omprr}")

# shellcheck source=bazel/debian.sh
source "$scripts/debian.sh"
# shellcheck source=bazel/sdk_layout.sh
source "$scripts/sdk_layout.sh"

say() { echo "bazelw: $*" >&2; }

# Prints the entries of third_party/NAME.txt, for each name.
listed() {
  local name
  for name; do grep -v -E '^(#|$)' "$scripts/../third_party/$name.txt"; done
}

# Changing a pin changes the name of a folder or stamp, and so gives a new install.
digest() { cksum | cut -d' ' -f1; }

conda_installer() { type -P micromamba || type -P mamba || type -P conda; }

check_prerequisites() {
  local needs=()
  conda_installer >/dev/null || needs+=("micromamba, mamba or conda on PATH, to download from conda-forge")
  type -P apt-get >/dev/null && [[ -n $(debian_12_mirrors) ]] ||
    needs+=("Debian 12, with apt-get and a mirror of it in /etc/apt. On another system, use a tarball that was built on one")
  [[ $cache =~ ^[-+/._@[:alnum:]]+$ ]] ||
    needs+=("OMPRR_CACHE set to a path without spaces or punctuation, unlike $cache")
  ((${#needs[@]})) || return 0
  say "cannot install the toolchain. It needs:"
  printf '  - %s\n' "${needs[@]}" >&2
  return 1
}

# Usage: create_conda_prefix PREFIX LIST [INSTALLER_FLAG...]
create_conda_prefix() {
  local specs
  mapfile -t specs < <(listed "$2")
  rm -rf "$1"
  CONDA_PKGS_DIRS=$cache/conda CONDA_REGISTER_ENVS=false "$(conda_installer)" create --yes --quiet --prefix "$1" \
    --override-channels --channel conda-forge "${@:3}" "${specs[@]}" >&2
}

# Usage: add_debian_packages LIST...
add_debian_packages() {
  local packages
  open_apt "$cache/apt" < <(debian_12_mirrors)
  # shellcheck disable=SC2046 # A package's name is one word.
  packages=$(with_dependencies $(listed "$@") && listed debian-headers)
  # shellcheck disable=SC2046
  unpack_packages "$OMPRR_SDK/debian" $(sort -u <<<"$packages")
  relocate_packages "$OMPRR_SDK/debian"
}

install_bazel() { create_conda_prefix "$OMPRR_TOOLS" conda-tools; }

install_compilers() {
  local package
  create_conda_prefix "$OMPRR_SDK" conda-sdk --no-deps
  create_conda_prefix "$OMPRR_SDK/portable" conda-portable --no-deps
  create_conda_prefix "$OMPRR_SDK/elfutils" conda-elfutils --no-deps
  add_debian_packages debian-build
  for package in $(listed debian-sources); do unpack_source "$OMPRR_SDK/sources/$package" "$package"; done
  lay_out_sdk
}

install_test_tools() { add_debian_packages debian-build debian-tests; }

install_linters() {
  create_conda_prefix "$OMPRR_SDK/checks" conda-checks
  add_debian_packages debian-build debian-tests debian-checks
}

# Usage: run_once STAMP FUNCTION. The stamp comes last, so interrupted work is
# done again.
run_once() {
  local stamp=$1 step=${2//_/ }
  [[ ! -e $stamp ]] || return 0
  check_prerequisites
  mkdir -p "$cache"
  (
    flock 9
    [[ ! -e $stamp ]] || exit 0
    say "$step, in $cache"
    trap '[[ -e $stamp ]] || say "could not $step. Mend the cause above, and run this again"' EXIT
    "$2"
    touch "$stamp"
    rm -rf "$cache"/{apt,conda}
  ) 9>"$cache/install.lock"
}

# Usage: ensure_toolchain build|tests|checks. Each includes those before it.
# The caller has `set -e`.
ensure_toolchain() {
  export OMPRR_TOOLS OMPRR_SDK
  OMPRR_TOOLS=$cache/tools-$(listed conda-tools | digest)
  # Bazel sees only the compiler's path, so that must change with what lies there.
  OMPRR_SDK=$cache/sdk-$({
    listed conda-{tools,sdk,portable,elfutils} debian-{build,headers,sources}
    grep -h -v -E '^ *(#|$)' "$scripts"/{debian,sdk_layout}.sh
  } | digest)
  run_once "$OMPRR_TOOLS/.complete" install_bazel
  run_once "$OMPRR_SDK/.complete" install_compilers
  [[ $1 == build ]] || run_once "$OMPRR_SDK/.tests-$(listed debian-tests | digest)" install_test_tools
  [[ $1 != checks ]] || run_once "$OMPRR_SDK/.checks-$(listed {conda,debian}-checks | digest)" install_linters
}
