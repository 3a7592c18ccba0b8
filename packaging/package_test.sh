#!/usr/bin/env bash
# Uses the .deb and the tarball as their users would, away from the build.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
deb=$data/packaging/omprr.deb
tarball=$data/packaging/omprr.tar.gz
read -r _ version _ < <(omprr --version)

dpkg -x "$deb" "$TEST_TMPDIR/deb"
from_deb=$TEST_TMPDIR/deb/usr
tar -C "$TEST_TMPDIR" -x -f "$tarball"
from_tarball=$TEST_TMPDIR/moved
mv "$TEST_TMPDIR/omprr-$version" "$from_tarball"
export PATH=$from_deb/bin:$toolchain_path

commands() { omprr --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]*\) .*/\1/p' | grep .; }
options_of() { omprr "$1" --help | sed -n '/^Options:/,/^$/s/^  \(-[^ ]*\).*/\1/p' | tr , '\n'; }

write_program() {
  cat >app.c <<'END'
#include <omprr.h>
int main(void) {
  int answer = 6;
  omprr_begin_region("linked");
#pragma omp target map(answer)
  answer *= 7;
  omprr_end_region();
  return answer != 42;
}
END
}

# Usage: expect_records PROGRAM PREFIX
expect_records() {
  expect_status 0 ldd "$1"
  [[ $(realpath "$(awk '$1 == "libomprr.so" { print $3 }' stdout)") == "$(realpath "$2")/lib/libomprr.so" ]]
  rm -f run.omprr
  OMPRR_RECORD=run.omprr expect_status 0 "$1"
  expect_status 0 "$2/bin/omprr" replay run.omprr --json
  expect_json '.launches | map([.label, .verdict]) == [["linked", "identical"]]'
}

test_all_three_hold_one_tree() {
  BUILD_WORKING_DIRECTORY=$PWD expect_status 0 env -C "$data" ./install installed
  cp -R --preserve=mode "$from_deb" deb
  gunzip deb/share/man/man1/omprr.1.gz
  rm deb/share/doc/omprr/copyright
  local tree
  for tree in deb "$from_tarball"; do
    diff -r installed "$tree"
    diff <(find installed -type f -printf '%m %P\n' | sort) <(find "$tree" -type f -printf '%m %P\n' | sort)
  done
  [[ $(ls installed/bin) == omprr ]]
  { dpkg-deb -c "$deb" && tar -t -v -f "$tarball"; } >listing
  if grep -v -E '^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) (root/root|0/0) ' listing; then fail "a wrong mode or owner"; fi
}

test_the_packages_are_reproducible() {
  (umask 077 && cp -R "$from_tarball" copy)
  local built
  for built in "$deb" "$tarball"; do
    (umask 077 && TZ=Pacific/Auckland TMPDIR=$PWD "$data/packaging/make_package.sh" copy "again.${built##*/}")
    cmp "$built" "again.${built##*/}"
  done
}

test_the_versions_agree() {
  expect_status 0 "$from_tarball/bin/omprr" --version
  expect_stdout '^omprr [0-9]+\.[0-9]+\.[0-9]+ \(capture format [0-9]+\)$'
  [[ $(dpkg-deb -f "$deb" Version) == "$version" ]]
  [[ $(PKG_CONFIG_PATH=$from_deb/lib/pkgconfig pkg-config --modversion omprr) == "$version" ]]
}

test_the_binaries_need_only_glibc_2_28() {
  find "$from_deb" -type f \( -path '*/usr/bin/*' -o -name '*.so*' -o -name omprr-worker \) \
    -exec llvm-readelf-19 --dynamic --version-info {} + >stdout
  # Only the recorder needs libgcc_s and libomp, and its program has both.
  [[ $(sed -n 's|.*(NEEDED).*\[\(.*\)\.so.*|\1|p' stdout | LC_ALL=C sort -u | xargs) == 'ld-linux-x86-64 libc libdl libgcc_s libm libomp libpthread librt' ]]
  [[ $({ grep -o 'GLIBC_2[0-9.]*' stdout && echo GLIBC_2.28; } | sort -V | tail -n 1) == GLIBC_2.28 ]]
  [[ $(dpkg-deb -f "$deb" Depends) == 'libc6 (>= 2.28)' ]]
  dpkg-deb -I "$deb" md5sums | env -C "$TEST_TMPDIR/deb" md5sum --quiet --check
}

test_each_plugin_and_simulator_loads() {
  local root
  for root in "$from_deb" "$from_tarball"; do
    expect_status 0 "$root/bin/omprr" devices --simulate
    expect_stdout '^host:0 '
    expect_stdout '^cuda:0 \(simulated\)'
    expect_stdout '^hsa:0 \(simulated\)'
  done
}

test_a_cmake_project_links_the_recorder() {
  write_program
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(app C)
find_package(omprr ${WANTED} REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE omprr::recorder)
END
  local root
  for root in "$from_deb" "$from_tarball"; do
    rm -rf build
    CC=clang-19 CFLAGS=$(omprr flags) expect_status 0 cmake -B build -D CMAKE_PREFIX_PATH="$root" -D WANTED="${version%.*}"
    expect_status 0 cmake --build build
    expect_records build/app "$root"
  done
  expect_status 1 cmake -B build -D WANTED=999
  expect_stderr "version: $version"
}

test_ctest_replays_a_bitwise_program() {
  cat >app.c <<'END'
#include <math.h>
#include <omprr_sum.h>
int main(int argc, char** argv) {
  omprr_sum sum = {0};
#pragma omp target teams distribute parallel for reduction(omprr_add : sum)
  for (int i = 0; i < 100; ++i) omprr_sum_add(&sum, sin(i * STEP));
  return argc != 2 || argv[1][1] != ' ';
}
END
  echo 'rule { variable: "sum" expect: DIFFERENT reason: "a new step" }' >'a policy'
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(app C)
enable_testing()
find_package(omprr REQUIRED)
link_libraries(m)
add_executable(app app.c)
add_executable(edited app.c)
target_compile_definitions(app PRIVATE STEP=0.1)
target_compile_definitions(edited PRIVATE STEP=0.2)
omprr_add_replay_test(same PROGRAM app ARGS "a b" SHARDS 2)
omprr_add_replay_test(changed PROGRAM app ARGS "a b" BACKENDS host IMAGE edited)
omprr_add_replay_test(excused CAPTURE "${CMAKE_BINARY_DIR}/omprr/same/capture.omprr" BACKENDS host
  IMAGE edited POLICY "a policy")
omprr_add_replay_test(crashes PROGRAM app BACKENDS host)
omprr_add_replay_test(card PROGRAM app ARGS "a b" BACKENDS cuda HARDWARE)
END
  CC=clang-19 CFLAGS=$("$from_tarball/bin/omprr" flags --bitwise --targets host,sm_90,gfx90a) \
    expect_status 0 cmake -B 'the build' -D CMAKE_PREFIX_PATH="$from_tarball"
  expect_status 0 cmake --build 'the build'
  cd 'the build'
  LD_PRELOAD='' expect_status 0 ctest -R same_
  expect_stdout 'same_hsa_simulated_1 .*Passed'
  expect_stdout 'out of 7'
  LD_PRELOAD='' expect_status 0 ctest -R excused --no-tests=error
  LD_PRELOAD='' expect_status 8 ctest -R 'changed_host|crashes_host'
  expect_stdout 'changed_host .*Failed'
  expect_stdout 'crashes_host .*Not Run'
  LD_PRELOAD='' CUDA_VISIBLE_DEVICES='' expect_status 8 ctest -L hardware --output-on-failure
  expect_stdout 'no real cuda device'
}

test_pkg_config_links_the_recorder() {
  write_program
  local root flags
  for root in "$from_deb" "$from_tarball"; do
    read -r -a flags <<<"$(omprr flags) $(PKG_CONFIG_PATH=$root/lib/pkgconfig pkg-config --cflags --libs omprr)"
    clang-19 app.c "${flags[@]}" -o app
    expect_records ./app "$root"
  done
}

test_the_man_page_has_every_option() {
  zcat "$from_deb/share/man/man1/omprr.1.gz" >page
  expect_status 0 groff -man -ww -T ascii -P -cbou page
  [[ ! -s stderr ]] || fail "groff warns"
  expect_stdout "^omprr $version "
  # With long lines, each text must appear just as the help has it.
  groff -man -T ascii -P -cbou -r LL=300n page | tr -s ' ' >whole
  local command word
  commands >names
  while read -r command; do
    sed -n "/^ omprr $command \[OPTIONS\]/,\$p" whole >rest
    sed -n '1p;1d;/^ omprr [a-z-]* \[OPTIONS\]/q;p' rest >stdout
    for word in $(options_of "$command" | sed -E '/^(-h|--help)$/d'); do expect_stdout "^ (-., )?$word(,| |$)"; done
    omprr "$command" --help | sed -n '/Print this help/d;s/^  .\{26\}  \([^ ].*\)/\1/p' | tr -s ' ' >texts
    while read -r word; do grep -q -F -- "$word" stdout || fail "$command lacks: $word"; done <texts
  done <names
}

# Usage: completes LINE EXPECTED...
completes() {
  debian=$debian bash -c 'source "$debian/usr/share/bash-completion/bash_completion"
    __load_completion omprr
    COMP_LINE=$1 COMP_POINT=${#1}
    read -r -a COMP_WORDS <<<"${1//=/ = }"
    [[ $1 == *" " ]] && COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    read -r _ _ function _ < <(complete -p omprr)
    "$function" omprr "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf "%s\n" "${COMPREPLY[@]}"' - "$1" 2>stderr | sort -u >stdout
  [[ $(<stdout) == "$(printf '%s\n' "${@:2}" | sort)" ]] || fail "'$1' does not complete to: ${*:2}"
}

test_completion() {
  export XDG_DATA_DIRS=$from_deb/share
  touch run.omprr
  local names command options
  mapfile -t names < <(commands)
  completes 'omprr ' "${names[@]}"
  for command in "${names[@]}"; do
    mapfile -t options < <(options_of "$command")
    completes "omprr $command -" "${options[@]}"
  done
  completes 'omprr rep' replay
  completes 'omprr --v' --version
  completes 'omprr replay ru' run.omprr
  completes 'omprr replay run.omprr --image ru' run.omprr
  completes 'omprr replay --simulate ru' run.omprr
  completes 'omprr replay --launch ru'
  completes 'omprr replay --device h' host hsa
  completes 'omprr replay --device=cu' cuda
  completes 'omprr record -o x -- ompr' omprr
}

test_the_licences_are_there() {
  local notice
  for notice in 'Apache License' Abseil CLI11 'JSON for Modern C++' xxHash RE2 LLVM libiberty newlib 'Protocol Buffers' 'Advanced Micro Devices' NVIDIA \
    elfutils libstdc++ Zstandard LZ4 zlib libffi libomp; do
    grep -q -F "$notice" "$from_deb/share/doc/omprr/copyright" || fail "no notice for $notice"
  done
  grep -q 'GNU LESSER GENERAL PUBLIC LICENSE' "$from_tarball/share/doc/omprr/LGPL-3"
}

run_tests
