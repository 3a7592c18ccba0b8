# shellcheck shell=bash
# Sourced by ci/toolchains.sh. Each fetch_NAME fills $toolchains/NAME, without root.

toolchains=${cache:?}/toolchains

# Usage: unpack_llvm ROOT VERSION LOADER PACKAGE... from the open apt.
unpack_llvm() {
  local packages
  packages=$(with_dependencies {clang,clang-tools,lld,llvm}-"$2" {libomp,liboffload}-"$2"-dev "${@:4}")
  # shellcheck disable=SC2086 # A package's name is one word.
  unpack_packages "$1" $packages
  relocate_packages "$1" "$3"
}

# Usage: unpack_llvm_source FOLDER VERSION PATH... The mirror of an unstable suite
# can lack its newest archive, and any release of the same major version serves.
unpack_llvm_source() {
  local release paths=("${@:3}")
  for release in $(apt-cache -c "${apt_folder:?}/apt.conf" showsrc "llvm-toolchain-$2" | awk '/^Version:/ { print $2 }' | sort -r -V); do
    if unpack_source "$1" "llvm-toolchain-$2=$release" --wildcards --no-wildcards-match-slash "${paths[@]/#/*/}"; then return; fi
  done
  return 1
}

# Usage: build_device_runtime ROOT VERSION. Debian packages none after LLVM 21.
build_device_runtime() {
  local llvm=$1/usr/lib/llvm-$2 source=$1/source triple name flag file
  unpack_llvm_source "$source" "$2" openmp/device offload/include libc/{hdr,include,shared,src/__support}
  for triple in nvptx64-nvidia-cuda amdgcn-amd-amdhsa; do
    name=nvptx flag=--cuda-feature=+ptx63
    [[ $triple == nvptx* ]] || name=amdgpu flag=-Xclang=-mcode-object-version=none
    mkdir -p "$source/$name" "$llvm/lib/$triple"
    for file in "$source"/openmp/device/src/*.cpp; do
      [[ $file != */Stub.cpp ]] || continue
      "$llvm/bin/clang.real" --target=$triple $flag -std=c++17 -O3 -w -flto -fvisibility=hidden -nogpulib -nostdlibinc \
        -fno-rtti -fno-exceptions -fconvergent-functions -mllvm -vectorize-slp=false -DSHARED_SCRATCHPAD_SIZE=512 \
        -I"$source"/{openmp/device/include,libc,offload/include} -ffile-prefix-map="$source/=" \
        -c "$file" -o "$source/$name/${file##*/}.bc"
    done
    "$llvm/bin/llvm-link" "$source/$name"/*.bc -o "$llvm/lib/$triple/libomptarget-$name.bc"
    rm -f "$llvm/lib/$triple/libompdevice.a"
    "$llvm/bin/llvm-ar" rcs "$llvm/lib/$triple"/{libompdevice.a,"libomptarget-$name.bc"}
  done
}

fetch_cuda() {
  create_conda_prefix "$toolchains/cuda" conda-toolchains --no-deps
  ln -s targets/x86_64-linux/include "$toolchains/cuda/include"
  ln -s targets/x86_64-linux/lib "$toolchains/cuda/lib64"
}

# Clang 22 and Flang 22.
fetch_llvm22() {
  local root=$toolchains/llvm22 bin=$toolchains/llvm22/usr/lib/llvm-22/bin
  open_apt "$root/apt" < <(debian_12_mirrors)
  unpack_llvm "$root" 22 '' flang-22
  wrap_clang "$root" 22
  write_script "$bin/flang-here" "exec $bin/flang --sysroot=$root \"\$@\""
  build_device_runtime "$root" 22
}

# Debian's unstable suite, whose programs need its own glibc.
fetch_llvm23() {
  local root=$toolchains/llvm23 libraries=$toolchains/llvm23/usr/lib/x86_64-linux-gnu
  open_apt "$root/apt" < <(debian_12_mirrors | awk '$2 == "bookworm" { print $1, "sid" }')
  ln -sfn usr/lib "$root/lib"
  ln -sfn usr/lib64 "$root/lib64"
  mkdir -p "$root/usr/lib" "$root/usr/lib64"
  unpack_llvm "$root" 23 "$libraries/ld-linux-x86-64.so.2"
  wrap_clang "$root" 23 "--dynamic-linker=$libraries/ld-linux-x86-64.so.2"
  build_device_runtime "$root" 23
}

# What a cluster with glibc 2.28 would have. Nobody packages a libomptarget for
# it, so this builds LLVM 19's, for the CPU device, as a library of its own.
fetch_old_glibc() {
  local root=$toolchains/old_glibc source=$toolchains/old_glibc/source llvm=$OMPRR_SDK/debian/usr/lib/llvm-19
  create_conda_prefix "$root" conda-old-glibc
  open_apt "$root/apt" < <(debian_12_mirrors)
  unpack_llvm_source "$source" 19 offload
  mkdir -p "$source/generated/Shared" "$source/objects"
  sed 's/@LIBOMPTARGET_ENUM_PLUGIN_TARGETS@/PLUGIN_TARGET(host)/' \
    "$source/offload/include/Shared/Targets.def.in" >"$source/generated/Shared/Targets.def"
  # shellcheck disable=SC2016 # For the inner shell.
  find "$source"/offload/{src,plugins-nextgen/{common,host}/src} -name '*.cpp' -print0 |
    xargs -0 -I FILE -P "$(nproc)" bash -c '"$@" -c "$0" -o "$(mktemp "${0%%/offload/*}/objects/XXXXXX.o")"' FILE \
      "$llvm/bin/portable-clang" -std=c++17 -w -fPIC -fno-exceptions -DNDEBUG -DOMPT_SUPPORT=1 \
      -DTARGET_NAME=omptarget '-DDEBUG_PREFIX="omptarget"' -DTARGET_ELF_ID=EM_X86_64 \
      '-DLIBOMPTARGET_NEXTGEN_GENERIC_PLUGIN_TRIPLE="x86_64-pc-linux-gnu"' \
      -I"$source"/{generated,offload/include,offload/plugins-nextgen/common/include} \
      -I"$OMPRR_SDK"/debian/usr/include/llvm-{,c-}19
  "$llvm/bin/portable-clang" -shared "$source"/objects/*.o -Wl,--version-script="$source/offload/src/exports" \
    -Wl,--undefined-version -Wl,-soname,libomptarget.so -lffi -L"$root/lib" -l:libLLVM.so.19.1 -lomp -l:libstdc++.so.6 \
    -o "$root/lib/libomptarget.so"
}

# Usage: fetch NAME...
fetch() {
  local name
  for name; do
    [[ -e $toolchains/$name/.complete ]] || rm -rf "${toolchains:?}/$name"
    run_once "$toolchains/$name/.complete" "fetch_$name"
  done
}
