#!/usr/bin/env bash
# Uses the checkout's files, committed or not, as others get them: from a git URL.
# A clone runs the demo, and two other workspaces run the examples in docs/reference/ci.md.
# Usage: fresh_clone.sh [--from-source]
set -euo pipefail
if [[ $* != '' && $* != --from-source ]]; then
  echo "Usage: ci/fresh_clone.sh [--from-source]" >&2
  exit 2
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."

work=$(mktemp -d)
# Usage: bazel_in FOLDER ARGUMENT... bazelw brings the disk cache.
bazel_in() {
  env -C "$work/$1" "$work/clone/bazelw" --output_base="$work/$1.output" --max_idle_secs=60 "${@:2}"
}
clean_up() {
  local folder
  for folder in clone workspace module; do
    [[ ! -d $work/$folder.output ]] || bazel_in "$folder" shutdown || true
  done
  chmod -R u+w "$work"
  rm -rf "$work"
}
trap clean_up EXIT

# Neither the user's settings nor a hook's variables may reach these repositories.
mapfile -t git_variables < <(git rev-parse --local-env-vars)
unset "${git_variables[@]}"
export GIT_CONFIG_GLOBAL=/dev/null
url=file://$work/omprr.git
git init --quiet --bare --initial-branch=main "$work/omprr.git"
snapshot=(git --git-dir="$work/omprr.git" --work-tree=. -c user.name='The omprr authors' -c user.email=omprr@omprr.invalid)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --message=Snapshot
commit=$("${snapshot[@]}" rev-parse HEAD)

echo "fresh_clone: the demo, in a clone"
git clone --quiet "$url" "$work/clone"
bazel_in clone run --noshow_progress //:demo | tail -n 1

# Prints the block of code in docs/reference/ci.md that holds the text.
example() {
  awk -v text="$1" '/^```/ { if (inside && index(block, text)) { printf "%s", block; ++found }; inside = !inside; block = ""; next }
    { block = block $0 "\n" } END { exit found != 1 }' docs/reference/ci.md
}

mkdir "$work/user"
example --force_pic >"$work/user/.bazelrc"
example 'load("@omprr//:defs.bzl"' >"$work/user/BUILD"
cat >"$work/user/app.c" <<'END'
int main(void) {
  int value = 1;
  for (int step = 0; step < 2; ++step) {
#pragma omp target map(value)
    value *= 3;
  }
  return value != 9;
}
END

flags=(--noshow_progress --test_output=errors --nocache_test_results)
from_source_in_workspace=()
from_source_in_module=()
if (($# == 0)); then
  bazel_in clone run --noshow_progress //:install -- "$work/installed"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$work/installed/bin/omprr" >"$work/user/omprr.sh"
  chmod +x "$work/user/omprr.sh"
  echo 'sh_binary(name = "omprr", srcs = ["omprr.sh"])' >>"$work/user/BUILD"
  flags+=(--@omprr//:tool=//:omprr)
  # These have the steps whose paths change in an external repository.
  from_source_in_workspace=(@omprr//formats/capture:capture_proto_sources @omprr//recorder:libomprr.so)
  from_source_in_module=(@omprr//formats/capture:capture_proto @omprr//recorder:libomprr.so)
fi

# Usage: test_in FOLDER TARGET...
test_in() {
  bazel_in "$1" build --noshow_progress --nobuild //:app_test
  bazel_in "$1" test "${flags[@]}" //:app_test "${@:2}"
}

echo "fresh_clone: the rules, in another workspace"
cp -R "$work/user" "$work/workspace"
example git_repository | sed -e "s|URL|$url|" -e "s|COMMIT|$commit|" >"$work/workspace/WORKSPACE"
echo 'common --noenable_bzlmod --enable_workspace' >>"$work/workspace/.bazelrc"
test_in workspace "${from_source_in_workspace[@]}"

echo "fresh_clone: the rules, in another module"
cp -R "$work/user" "$work/module"
example git_override | sed -e "s|URL|$url|" -e "s|COMMIT|$commit|" >"$work/module/MODULE.bazel"
echo "common --noenable_workspace --lockfile_mode=off --registry=file://$work/registry" >>"$work/module/.bazelrc"
# In place of the registry: the rules that the workspace had, and empty modules for the rest of Bazel's own needs.
for name in platforms rules_{cc,java,license,proto,python,shell} bazel_skylib apple_support buildozer protobuf zlib; do
  mkdir -p "$work/modules/$name"
  [[ $name == rules_java || ! -d $work/workspace.output/external/$name ]] ||
    cp -R -L "$work/workspace.output/external/$name/." "$work/modules/$name"
  chmod -R u+w "$work/modules/$name"
  echo "module(name = \"$name\")" >"$work/modules/$name/MODULE.bazel"
  [[ $name == platforms ]] || echo 'bazel_dep(name = "platforms")' >>"$work/modules/$name/MODULE.bazel"
  echo "common --override_module=$name=$work/modules/$name" >>"$work/module/.bazelrc"
done
echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' >>"$work/modules/platforms/MODULE.bazel"
test_in module "${from_source_in_module[@]}"
