#!/usr/bin/env bash
# Plants changes in corpus programs, and runs each mutant to learn whether its
# device results changed. If they did, no command of omprr's may exit with 0.
# Usage: mutation_test.sh MUTANTS_OF_EACH_KIND SEED
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
count=$1 seed=$2
here=$data/corpus/mutation
kinds=(constant operator bound initialiser store callee)
read -r -a flags <<<"$(omprr flags --reproducible)"

# Without this, libomptarget does not find libomp, and tells no tool anything.
export LD_LIBRARY_PATH=$debian/usr/lib/llvm-19/lib

# Usage: build SOURCE OUTPUT
build() {
  local compiler=(clang-19)
  [[ $1 != *.cc ]] || compiler=(clang++-19 -std=c++20)
  LD_PRELOAD='' "${compiler[@]}" -O2 -w "${flags[@]}" -fopenmp-extensions -I "$data" "$1" -lm -o "$2" 2>/dev/null
}

# Runs a command, and prints its exit status, its output and its transfers.
observe() {
  local status=0
  : >transfers
  TRANSFER_LOG=$PWD/transfers OMP_TOOL_LIBRARIES=$here/libtransfer_log.so \
    timeout -k 1 "$patience" "$@" >output 2>/dev/null || status=$?
  echo "status $status" | sort - output transfers
}

# Usage: changed BASELINE COMMAND... Prints 1 if a line of the baseline is gone.
changed() {
  observe "${@:2}" >observed 2>/dev/null
  [[ -n $(comm -23 "$1" observed) ]] && echo 1 || echo 0
}

status_of() {
  "$@" >>said 2>&1 && echo 0 || echo $?
}

# Usage: judge SOURCE. Builds it as ./mutant. For replay, compare and compare
# --runs in turn, prints whether the results changed, and the exit status.
judge() {
  local plain recorded replayed compared
  build "$1" mutant || return 1
  rm -f said result.omprr mutant.omprr
  plain=$(changed stable ./mutant)
  # Undefined behaviour can come out otherwise under the recorder.
  recorded=$(changed stable omprr record --hashes -o mutant.omprr -- ./mutant)
  replayed=$(status_of omprr replay original.omprr --image mutant --timeout "$patience" -o result.omprr)
  compared=$(status_of omprr compare original.omprr result.omprr)
  echo "$plain$replayed $plain$compared $recorded$(status_of omprr compare --runs hashes.omprr mutant.omprr)"
}

# In a folder named after the program, records the original.
prepare() {
  local source=$1
  cp "$data/corpus/$source" .
  build "$source" original
  # What holds an address or padding varies from run to run, and is left out.
  observe ./original >stable
  for _ in 1 2; do
    observe omprr record --hashes -o hashes.omprr -- ./original | comm -12 - stable >common
    observe ./original | comm -12 - common >stable
  done
  grep -q -x 'status 0' stable || fail "$source does not pass its own checks"
  expect_status 0 omprr record --launches all -o original.omprr -- ./original
  # A command that fails an unchanged rebuild would catch every mutant.
  echo "$source $(judge "$source")" >>../rebuilds
}

# Prints a seeded choice of mutants, as SOURCE, KIND, LINE and TEXT.
choose() {
  local name tags backends source kind
  while read -r name tags backends; do
    [[ $tags != nondeterministic && $backends == host* ]] || continue
    source=$(basename "$data/corpus/$name".c*)
    "$here/list_mutants" "$data/corpus/$source" | sed "s/^/$source\t/"
  done <"$data/corpus/programs.txt" >all
  for kind in "${kinds[@]}"; do
    awk -F '\t' -v kind="$kind" '$2 == kind' all |
      sort -R --random-source=<(sha256sum <<<"$seed") | sed -n "1,${count}p"
  done | sort -u
}

test_no_mutant_with_other_results_passes() {
  local source kind line text outcome patience=3
  choose >chosen
  while IFS=$'\t' read -r -u 3 source kind line text; do
    mkdir -p "$source.d"
    cd "$source.d"
    [[ -e original.omprr ]] || prepare "$source"
    TEXT=$text awk -v line="$line" '{ print NR == line ? ENVIRON["TEXT"] : $0 }' "$data/corpus/$source" >"$source"
    if outcome=$(judge "$source"); then
      echo "$kind $outcome $source:$line $text" | tee -a ../outcomes
      [[ " $outcome " != *" 10 "* ]] || cat said
    fi
    cd ..
  done 3<chosen

  echo "Rebuilds that did not pass:"
  grep -v ' 00 00 00$' rebuilds || true
  echo "Mutants by command, by whether their results changed, and by exit status:"
  awk '{ split("replay compare runs", names)
         for (i = 1; i <= 3; ++i) print names[i], $(i + 1) ~ /^1/ ? "changed" : "same", substr($(i + 1), 2) }' outcomes |
    sort | uniq -c
  grep -q -E '^\w+ 11 11 11 ' outcomes || fail "no mutant was found to differ"
  if cut -d ' ' -f 2-4 outcomes | grep -q -w 10; then fail "a mutant with other results passed"; fi
  # The inputs of these do vary from run to run: addresses taken as numbers, the
  # order of the host's threads, and uninitialised padding.
  sed -i -E 's/^((address_like_integers.c|host_threads.c|member_functions.cc) .. ..) ..$/\1/' rebuilds
  if cut -d ' ' -f 2-4 rebuilds | grep -q -E '1|2'; then fail "an unchanged rebuild was blamed"; fi
}

run_tests
