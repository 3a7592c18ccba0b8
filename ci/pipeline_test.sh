#!/usr/bin/env bash
# Runs the CI scripts on the simulators.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
pipeline=$data/ci/pipeline.sh
exact=$data/corpus/contraction_reproducible
fused=$data/corpus/contraction

record() { expect_status 0 "$pipeline" record hardware host capture.omprr -- "$1"; }

# Runs each job at once, and logs how it was submitted.
fake_sbatch() {
  mkdir bin
  cat >bin/sbatch <<'END'
#!/usr/bin/env bash
echo "$*" >>submitted
for option; do
  case $option in
    --output=*) log=${option#*=} ;;
    --wrap=*) command=${option#*=} ;;
  esac
done
sh -c "$command" >"$log" 2>&1
status=$?
echo "$(wc -l <submitted);cluster"
[[ " $* " != *" --wait "* ]] || exit $status
END
  chmod +x bin/sbatch
  export PATH=$PWD/bin:$PATH
}

test_a_difference_fails_and_is_reported() {
  record "$fused"
  expect_status 1 "$pipeline" replay simulated cuda capture.omprr out/cuda.omprr
  expect_status 1 "$pipeline" replay simulated hsa capture.omprr out/hsa.omprr
  expect_status 1 "$pipeline" compare simulated cuda,hsa capture.omprr out
  grep -q 'omprr explain' out/report.txt
  grep -q axpy out/report.html
  grep -q '<failure' out/report.xml
}

test_a_missing_vendor_or_a_simulator_fails_the_comparison() {
  record "$exact"
  expect_status 3 "$pipeline" compare simulated cuda capture.omprr .
  expect_stderr 'no results'
  expect_status 0 "$pipeline" replay simulated cuda capture.omprr cuda.omprr
  expect_status 0 "$pipeline" compare simulated cuda capture.omprr .
  expect_status 3 "$pipeline" compare simulated cuda,hsa capture.omprr .
  expect_status 3 "$pipeline" compare hardware cuda capture.omprr .
}

test_a_hardware_job_needs_a_real_gpu() {
  record "$exact"
  local backend
  for backend in cuda hsa; do
    touch stale.omprr
    LD_LIBRARY_PATH=$prefix/lib/omprr/sim expect_status 3 "$pipeline" replay hardware "$backend" capture.omprr stale.omprr
    expect_stderr "$backend:0 .simulated."
    expect_stderr "no real $backend device"
    [[ ! -e stale.omprr ]]
  done
}

test_recording_nothing_fails() {
  expect_status 3 "$pipeline" record hardware host capture.omprr --launches none -- "$exact"
  expect_stderr 'captured no launch'
  expect_status 3 "$pipeline" replay simulated cuda capture.omprr out.omprr --shard 1/2
  expect_status 2 "$pipeline" record real host capture.omprr -- "$exact"
}

test_bazel_shards_divide_the_launches() {
  record "$exact"
  local shard
  for shard in 0 1 2; do
    TEST_TOTAL_SHARDS=3 TEST_SHARD_INDEX=$shard TEST_SHARD_STATUS_FILE=sharded TEST_UNDECLARED_OUTPUTS_DIR=out \
      expect_status 0 "$data/bazel/replay_test.sh" "$pipeline" simulated cuda capture.omprr
  done
  expect_stdout 'no launches'
  [[ -e sharded ]]
  expect_status 0 "$pipeline" compare simulated cuda capture.omprr out
  rm out/cuda-1.omprr
  expect_status 3 "$pipeline" compare simulated cuda capture.omprr out
}

test_slurm_chains_the_jobs() {
  fake_sbatch
  OMPRR_CI_MODE=simulated OMPRR_CI_SHARDS=2 expect_status 0 "$data/ci/slurm.sh" "night's run" "$exact"
  [[ -s "night's run/report.html" && -s "night's run/report.xml" ]]
  [[ $(grep -c -e '--gpus=1 --dependency=afterok:1 ' submitted) == 4 ]]
  grep -q -e '--dependency=afterany:2:3:4:5 ' submitted
}

test_slurm_applies_a_policy() {
  fake_sbatch
  export OMPRR_CI_MODE=simulated
  expect_status 1 "$data/ci/slurm.sh" strict "$fused"
  OMPRR_CI_POLICY=$data/ci/contraction.policy expect_status 0 "$data/ci/slurm.sh" tolerant "$fused"
}

test_slurm_fails_without_gpus() {
  fake_sbatch
  LD_LIBRARY_PATH=$prefix/lib/omprr/sim expect_status 3 "$data/ci/slurm.sh" run "$exact"
  grep -q 'no real cuda device' run/cuda-0.log
}

run_tests
