#!/usr/bin/env bash
# Runs ci/slurm.sh under a real Slurm with one node, which listens on loopback.
# Debian's packages are downloaded and unpacked, and nothing is installed.
# shellcheck source=ci/shell_test.sh
source ci/shell_test.sh
slurm=$data/ci/slurm.sh
exact=$data/corpus/contraction_reproducible
fused=$data/corpus/contraction

# A socket's path must be short, and munge wants its folders private.
root=$(mktemp -d /tmp/omprr-slurm.XXXXXX)
daemons=()
stop_cluster() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$root"
}
trap stop_cluster EXIT

# Usage: await COMMAND... For up to half a minute.
await() {
  local end=$((SECONDS + 30))
  while ((SECONDS < end)); do
    "$@" && return
    sleep 0.2
  done
  tail -n 20 "$root"/*.log
  fail "it never came true: $*"
}

is_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
has_no_jobs() { [[ -z $(squeue -h) ]]; }
has_job() { [[ -n $(squeue -h -n "$1") ]]; }

start_cluster() (
  cd "$root"
  apt-get download -qq munge libmunge2 slurm-wlm-basic-plugins slurm-client slurmctld slurmd
  for package in *.deb; do dpkg -x "$package" .; done
  mkdir state spool
  usr/sbin/mungekey --keyfile="$root/key"
  local port=$((20000 + $$ % 6000 * 2))
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$root/socket
PluginDir=$root/usr/lib/x86_64-linux-gnu/slurm-wlm
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/controller.pid
SlurmdPidFile=$root/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 Features=nvidia,amd
PartitionName=all Nodes=node Default=YES
END
)

export PATH=$root/usr/bin:$root/usr/sbin:$PATH SLURM_CONF=$root/slurm.conf
export LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/usr/lib/x86_64-linux-gnu/slurm-wlm
start_cluster
munged -F -f --key-file="$root/key" --socket="$root/socket" --pid-file="$root/munge.pid" \
  --seed-file="$root/seed" &>"$root/munge.log" &
daemons+=($!)
await test -S "$root/socket"
slurmctld-wlm -D &>"$root/controller.log" &
daemons+=($!)
slurmd-wlm -D -N node -d "$root/usr/sbin/slurmstepd-wlm" &>"$root/node.log" &
daemons+=($!)
await is_idle

export OMPRR_CI_MODE=simulated OMPRR_CI_SHARDS=2
export OMPRR_CI_CUDA_NODES=--constraint=nvidia OMPRR_CI_HSA_NODES=--constraint=amd

# Starts a run whose AMD jobs wait until they are released or cancelled.
start_held() {
  OMPRR_CI_HSA_NODES=--hold "$slurm" run "$exact" >stdout 2>stderr &
  script=$!
  await has_job omprr-compare
}

# Usage: expect_end STATUS
expect_end() {
  local status=0
  wait "$script" || status=$?
  ((status == $1)) || fail "exit status $status, not $1"
  await has_no_jobs
}

test_shards_pass_in_a_folder_with_any_name() {
  local folder=$'night\'s 100%j\trun \xc3\xa9'
  expect_status 0 "$slurm" "$folder" "$exact"
  expect_stdout '^verified 2 of 2 '
  [[ -s $folder/report.html && -s $folder/cuda-1.omprr && -s $folder/hsa-0.log ]]
}

test_a_replay_that_differs_is_reported() {
  expect_status 1 "$slurm" run "$fused"
  grep -q axpy run/report.html
}

test_a_failed_recording_fails_the_run_and_says_why() {
  expect_status 3 "$slurm" run "$PWD/absent"
  expect_stderr 'absent: cannot run'
  await has_no_jobs
}

test_a_cancelled_shard_fails_the_run() {
  start_held
  scancel -n omprr-hsa-1
  scontrol release "$(<run/hsa-0.job)"
  expect_end 3
  expect_stderr 'the job hsa-1 did not finish'
}

test_a_cancelled_comparison_is_no_pass() {
  start_held
  scancel -n omprr-compare
  expect_end 3
  expect_stderr 'the comparison did not finish'
}

test_a_refused_job_leaves_none_behind() {
  OMPRR_CI_CUDA_NODES=--hold OMPRR_CI_HSA_NODES=--constraint=absent expect_status 2 "$slurm" run "$exact"
  await has_no_jobs
}

test_stopping_the_script_cancels_its_jobs() {
  start_held
  kill "$script"
  expect_end 143
}

run_tests
