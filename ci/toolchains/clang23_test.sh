#!/usr/bin/env bash
# What is new in LLVM 23, beyond the corpus.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
# shellcheck source=ci/toolchains/use.sh
source ci/toolchains/use.sh
use_toolchain clang23
everywhere='--targets host,sm_90,gfx90a --reproducible'

test_captures_and_builds_cross_between_19_and_23() {
  local name pair backend
  for name in heat reductions; do
    compile 23 "$data/corpus/$name.c" "$everywhere"
    CUDA_HOME='' compiler=clang-19 compile 19 "$data/corpus/$name.c" "$everywhere"
    for pair in '19 23' '23 19'; do
      for backend in host cuda hsa; do
        expect_status 0 omprr record --simulate --device $backend -o run.omprr -- "./${pair% *}"
        expect_status 0 omprr replay run.omprr --simulate --image "${pair#* }" -o result.omprr
        expect_status 0 omprr replay result.omprr --simulate
      done
    done
  done
}

test_dynamic_shared_memory_falls_back_as_it_did() {
  local bytes fallback size gpu
  while read -r bytes fallback size; do
    compile app "$data/ci/toolchains/dynamic_shared.c" '--targets sm_90,gfx90a' -fopenmp-version=61 \
      -DBYTES="$bytes" -DFALLBACK="$fallback"
    for gpu in cuda hsa; do
      expect_status 0 omprr record --simulate --device $gpu -o run.omprr -- ./app
      expect_stdout "^$size$"
      expect_status 0 omprr replay run.omprr --simulate
    done
  done <<'END'
1024 abort 1024
1024 default_mem 1024
200000 null 0
200000 default_mem 200000
END
}

test_omp_num_teams_limits_the_grid_as_it_did() {
  compile app "$data/corpus/team_geometry.c" '--targets sm_90,gfx90a'
  local gpu
  for gpu in cuda hsa; do
    OMP_NUM_TEAMS=1 omprr record --simulate --device $gpu -o run.omprr -- ./app || true
    expect_status 0 omprr replay run.omprr --simulate
  done
}

test_llvms_own_recordings_are_imported() {
  local name gpu recording
  for name in heat reductions; do
    compile app "$data/corpus/$name.c" '--targets sm_90,gfx90a --reproducible'
    for gpu in cuda hsa; do
      mkdir "$name-$gpu"
      env -C "$name-$gpu" LD_LIBRARY_PATH="$prefix/lib/omprr/sim" OMPRR_SIM_{CUDA,HSA}_DEVICES=0 "OMPRR_SIM_${gpu^^}_DEVICES=1" \
        LIBOMPTARGET_RECORD=1 LIBOMPTARGET_RECORD_MEMSIZE=$((16 << 20)) "$PWD/app"
      for recording in "$name-$gpu"/*.json; do
        expect_status 0 omprr import "$recording" -o imported.omprr
        expect_status 0 omprr replay imported.omprr --simulate --json
        expect_verdicts identical
      done
    done
  done
}

run_tests
