#!/usr/bin/env bash
# --image with each kind of file, made by the real tools.
# shellcheck source=replayer/plan/code/tests/common.sh
source replayer/plan/code/tests/common.sh

# Usage: bundle LLVM OUTPUT PROGRAM [FLAG...]
bundle() {
  "$debian/usr/lib/llvm-$1/bin/clang-offload-bundler" -type=o "-output=$2" "${@:4}" \
    -targets=host-x86_64-unknown-linux-gnu,openmp-nvptx64-nvidia-cuda--sm_90,openmp-amdgcn-amd-amdhsa--gfx90a \
    "-input=${host_object:-/dev/null}" "-input=$3.cuda" "-input=$3.hsa"
}

test_bare_images() {
  extract original
  extract edited
  local backend
  for backend in host hsa cuda; do
    record "$backend" original
    replay 0 --image "original.$backend"
    [[ $backend == cuda ]] || expect_swap_found --image "edited.$backend"
  done
  replay 3 --image edited.cuda
  expect_verdicts incomplete incomplete incomplete incomplete
  expect_reason 'does not name them'
}

test_a_shared_library() {
  compile host -O2 -DEDITED -shared -fPIC -o edited.so
  record host original
  expect_swap_found --image edited.so
}

test_offload_binaries() {
  extract edited
  record hsa original
  local version
  for version in 19 22; do
    "$debian/usr/lib/llvm-$version/bin/clang-offload-packager" -o packed \
      --image=file=edited.cuda,triple=nvptx64-nvidia-cuda,arch=sm_90 \
      --image=file=edited.host,triple=x86_64-pc-linux-gnu \
      --image=file=edited.hsa,triple=amdgcn-amd-amdhsa,arch=gfx90a 2>/dev/null
    expect_swap_found --image packed
    expect_swap_found --image packed --device host
  done
}

test_bundles() {
  extract edited
  record hsa original
  bundle 19 plain edited
  bundle 19 version2 edited -compress
  bundle 22 version3 edited -compress
  "$llvm/clang" -c -x c /dev/null -o host.o
  host_object=host.o bundle 19 object edited
  [[ $(od -An -tu2 -j4 -N2 version2) == *2 && $(od -An -tu2 -j4 -N2 version3) == *3 ]] || fail "other versions"
  local file
  for file in plain version2 version3 object; do expect_swap_found --image "$file"; done
  replay 3 --image version3 --device host
  expect_reason 'version3 has no image for host:0 .*only for sm_90, gfx90a;'
}

test_one_entry_does_not_name_the_parameters_of_another() {
  extract original
  extract edited
  cp original.hsa mixed.hsa
  cp edited.cuda mixed.cuda
  bundle 19 mixed mixed
  record cuda original
  replay 3 --image mixed --launch 0
  expect_reason 'does not name them'
  # Nor once the bundle is inside a result.
  replay 0 --image mixed --launch 0 --device hsa -o result.omprr
  expect_status 3 omprr replay --simulate result.omprr --device cuda --json
  expect_reason 'does not name them'
}

test_target_features_choose_the_entry() {
  compile gfx90a:xnack+ -O2 -DEDITED -o on
  compile gfx90a:xnack- -O2 -o off
  "$llvm/clang-offload-packager" on --image=file=on.hsa,kind=openmp
  "$llvm/clang-offload-packager" off --image=file=off.hsa,kind=openmp
  "$llvm/clang-offload-bundler" -type=o -output=both -input=/dev/null -input=on.hsa -input=off.hsa \
    -targets=host-x86_64-unknown-linux-gnu,openmp-amdgcn-amd-amdhsa--gfx90a:xnack+,openmp-amdgcn-amd-amdhsa--gfx90a:xnack-
  record hsa original
  replay 0 --image both
  OMPRR_SIM_HSA_ARCH=gfx90a:sramecc+:xnack+ expect_swap_found --image both
  OMPRR_SIM_HSA_ARCH=gfx90a:sramecc+:xnack- replay 3 --image on.hsa
  expect_reason 'only for gfx90a:xnack[+]'
}

test_ptx_and_fatbins() {
  extract original
  make_ptx same.ptx -O0
  # From another checkout, so that its kernels have other symbols.
  cp "$here/subject.c" .
  here=$PWD make_ptx edited.ptx -O0 -DEDITED
  make_ptx optimised.ptx -O2 -DEDITED
  record cuda original
  replay 0 --image same.ptx --launch 0
  expect_note 'PTX compiled by .*ptxas at -O0'
  expect_swap_found --image edited.ptx
  replay 3 --image optimised.ptx --launch 0
  expect_reason 'does not name them'
  compile sm_90 -DSTATELESS --offload-device-only -S -o alone.ptx
  replay 3 --image alone.ptx --launch 0
  expect_reason "lacks OpenMP's device runtime"

  local compression
  for compression in --compress=false --compress-all; do
    "$cuda/fatbinary" --64 --create both.fatbin "$compression" \
      --image3=kind=ptx,sm=90,file=edited.ptx --image3=kind=elf,sm=90,file=original.cuda
    replay 0 --image both.fatbin
    expect_swap_found --image both.fatbin --opt-level 0
  done
  OMPRR_SIM_CUDA_ARCH=sm_80 replay 3 --image both.fatbin --device cuda
  expect_reason '[(]sm_80[)], only for .*sm_90 [(]ptx[)]'

  # sm_90a is the closer fit.
  "$cuda/ptxas" -g -arch sm_90 same.ptx -o general.cubin
  "$cuda/ptxas" -g -arch sm_90a edited.ptx -o specific.cubin
  "$cuda/fatbinary" --64 --create two.fatbin \
    --image3=kind=elf,sm=90,file=general.cubin --image3=kind=elf,sm=90a,file=specific.cubin
  replay 0 --image general.cubin --launch 0
  expect_swap_found --image two.fatbin

  # PTX serves a later device.
  sed -i 's/^\.target sm_90/.target sm_80/' edited.ptx
  expect_swap_found --image edited.ptx
  echo nonsense >>edited.ptx
  replay 3 --image edited.ptx
  expect_reason 'cannot compile the ptx of edited.ptx for sm_90: .*ptxas failed: .*nonsense'
}

test_bitcode() {
  extract edited_jit
  record hsa original
  expect_swap_found --image edited_jit.hsa
  expect_note 'bitcode compiled by .*clang-19 at -O3'
  expect_swap_found --image edited_jit.host --device host --opt-level 1
  expect_note 'at -O1'
  # The executable's host code names the parameters.
  expect_swap_found --image "$here/edited_jit" --device cuda
}

test_the_bitcode_of_one_source_file_gets_the_device_runtime() {
  compile gfx90a -O2 -DEDITED --offload-device-only -emit-llvm -c -o edited.bc
  compile sm_90 -O0 -DSTATELESS -DEDITED --offload-device-only -emit-llvm -c -o nvidia.bc
  compile host,gfx90a -O2 -c -o same.o
  record hsa original
  expect_swap_found --image edited.bc
  expect_swap_found --image nvidia.bc --device cuda
  replay 0 --image same.o
  replay 3 --image same.o --device host
  expect_reason 'x86_64 [(]unlinked[)].*build and link it'
}

test_bad_files_are_refused() {
  extract edited
  extract edited_jit
  bundle 22 compressed edited -compress
  "$cuda/fatbinary" --64 --create fatbin --image3=kind=elf,sm=90,file=edited.cuda
  record host original
  local file
  for file in compressed fatbin edited.hsa edited_jit.hsa; do
    head -c 3000 "$file" >short
    expect_status 2 omprr replay run.omprr --image short
    expect_one_message 'short: malformed'
  done
  expect_status 2 omprr replay run.omprr --image "$here/subject.c"
  expect_one_message 'subject.c: not an executable'
}

test_a_level_is_never_ignored() {
  record host original
  replay 3 --opt-level 2
  expect_reason 'original has no bitcode or PTX for host:0'
  expect_status 2 omprr replay run.omprr --opt-level 4
}

run_tests
