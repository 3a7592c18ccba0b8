# shellcheck shell=bash
# Arranges the unpacked packages in $OMPRR_SDK. docs/internals/development.md
# describes the folders. A link or script may lead to a package that only the
# tests bring.

# Usage: write_script FILE LINE... It replaces a running one whole.
write_script() {
  printf '%s\n' '#!/usr/bin/env bash' "${@:2}" >"$1.new"
  chmod +x "$1.new"
  mv -f "$1.new" "$1"
}

# Usage: wrap_clang ROOT VERSION [LINKER_FLAG...]
# Clang's linker wrapper runs the `clang` beside it with no configuration file,
# so only a script in its place can give every step the sysroot. The programs
# that it links find the root's libraries as they would the system's. The
# system's own headers and libraries come last.
wrap_clang() {
  local bin=$1/usr/lib/llvm-$2/bin
  [[ -e $bin/clang.real ]] || mv "$bin/clang" "$bin/clang.real"
  printf '%s\n' "--sysroot=$1" -idirafter{/usr/local/include,/usr/include/x86_64-linux-gnu,/usr/include} >"$bin/sysroot.cfg"
  write_script "$bin/clang" \
    "[[ \$1 != -cc1* ]] || exec $bin/clang.real \"\$@\"" \
    "[[ \${0##*/} != *++* ]] || set -- --driver-mode=g++ \"\$@\"" \
    "exec $bin/clang.real --config=$bin/sysroot.cfg \"\$@\""
  write_script "$bin/ld" \
    "exec $1/usr/bin/ld \"\$@\" -rpath $1/usr/lib/x86_64-linux-gnu -L/usr/local/lib -L/usr/lib/x86_64-linux-gnu ${*:3}"
}

lay_out_compilers() {
  local version program
  for version in 19 22; do
    wrap_clang "$debian" $version
    for program in clang clang++; do
      ln -sfn "$debian/usr/lib/llvm-$version/bin/$program" "$OMPRR_SDK/compilers/$program-$version"
    done
  done
}

# Only these, so that neither compiler sees the other's C library.
lay_out_libraries() {
  local portable=$OMPRR_SDK/portable archives=$debian/usr/lib/x86_64-linux-gnu folder=$OMPRR_SDK/libraries
  mkdir -p "$folder"/{include,lib}
  ln -sfn -t "$folder/include" "$debian"/usr/include/{CLI,google,gmock,gtest,libiberty,nlohmann,re2,mpc.h,mpfr.h} \
    "$debian/usr/include/x86_64-linux-gnu/gmp.h" "$debian/usr/lib/llvm-22/include/offload/OffloadAPI.h" \
    "$portable"/include/{ffi,lz4,xxh,zconf,zlib,zstd}*.h \
    "$OMPRR_SDK"/elfutils/include/{elfutils,dwarf.h,gelf.h,libelf.h}
  ln -sfn -t "$folder/lib" "$archives"/lib{gmock,gmock_main,gtest,iberty,protobuf,re2,gmp,mpc,mpfr}.a \
    "$archives"/lib{gcc_s.so.1,omp.so.5} "$portable"/lib/lib{ffi,lz4,xxhash,z,zstd}.a "$OMPRR_SDK"/elfutils/lib/lib{dw,elf}.a
}

# Bazel's C++ compilers. The portable one builds what is shipped. The native one
# serves the sanitizers and other workspaces.
lay_out_bazel_compilers() {
  local bin=$debian/usr/lib/llvm-19/bin portable=$OMPRR_SDK/portable target=x86_64-conda-linux-gnu
  local libraries=("-isystem$OMPRR_SDK/libraries/include" "-L$OMPRR_SDK/libraries/lib" "-Wl,--allow-shlib-undefined")
  printf '%s\n' "${libraries[@]}" >"$OMPRR_SDK/native.cfg"
  # --exclude-libs keeps each library's copy of the archives to itself.
  printf '%s\n' "${libraries[@]}" "--target=$target" "--sysroot=$portable/$target/sysroot" \
    "--gcc-install-dir=$(echo "$portable/lib/gcc/$target"/*)" -static-libgcc -fuse-ld=lld \
    -Wl,--exclude-libs,ALL -Wl,--push-state,--as-needed,-ldl,-lpthread,-lrt,--pop-state >"$OMPRR_SDK/portable.cfg"
  write_script "$bin/native-clang" "exec $bin/clang --config=$OMPRR_SDK/native.cfg \"\$@\""
  write_script "$bin/portable-clang" "exec $bin/clang.real --config=$OMPRR_SDK/portable.cfg \"\$@\""

  local path=$OMPRR_SDK/compilers:$OMPRR_SDK/programs:/usr/bin:/bin
  printf 'build %s\n' "--disk_cache=${cache:?}/disk" "--repo_env=CC=$bin/native-clang" >"$OMPRR_SDK/native.bazelrc"
  cat >"$OMPRR_SDK/portable.bazelrc" <<END
build --disk_cache=$cache/disk
build --action_env=PATH=$path --host_action_env=PATH=$path --repo_env=PATH=$path
build --repo_env=CC=$bin/portable-clang --repo_env=BAZEL_LINKLIBS=-l%:libstdc++.a:-lm
build:sanitizer --repo_env=CC=$bin/native-clang --repo_env=BAZEL_LINKLIBS=-lstdc++:-lm
build:sanitizer --linkopt=-Wl,-rpath,$debian/usr/lib/llvm-19/lib/clang/19/lib/linux
END
}

lay_out_programs() {
  local programs=$OMPRR_SDK/programs usr=$debian/usr
  ln -sfn -t "$programs" "$usr"/bin/{ar,as,cpp,ld,nm,objcopy,objdump,readelf,strings,strip} \
    "$usr"/bin/{ld.lld-19,llvm-{ar,nm,readelf}-19,protoc,xz,zip} "$debian/bin/busybox" \
    "$usr"/bin/{cmake,ctest,gdb,jq,make,python3,xmllint,clang-format-19,clang-tidy-22,shellcheck} \
    "$usr/lib/chromium/chromium" "$OMPRR_TOOLS/bin/patchelf" "$OMPRR_SDK"/checks/bin/{actionlint,buildifier,mypy,ruff}
  ln -sfn "$usr/bin/pkgconf" "$programs/pkg-config"
  write_script "$programs/gcc" "exec $usr/bin/gcc --sysroot=$debian -Wl,-rpath,$usr/lib/x86_64-linux-gnu \"\$@\""
  write_script "$programs/file" "exec $usr/bin/file -m $usr/lib/file/magic.mgc \"\$@\""
  write_script "$programs/groff" "share=$usr/share/groff" \
    "GROFF_BIN_PATH=$usr/bin exec $usr/bin/groff -F \$share/current/font -M \$share/current/tmac -M \$share/site-tmac \"\$@\""
  write_script "$programs/mpirun" \
    "OPAL_DESTDIR=$debian PMIX_DESTDIR=$debian exec $usr/bin/orterun --mca plm_rsh_agent false \"\$@\""
}

lay_out_sdk() {
  local debian=$OMPRR_SDK/debian
  mkdir -p "$OMPRR_SDK"/{compilers,cuda,programs}
  # Clang accepts a --cuda-path only if it has these four folders.
  ln -sfn -t "$OMPRR_SDK/cuda" ../bin ../nvvm ../targets/x86_64-linux/include
  ln -sfn ../targets/x86_64-linux/lib "$OMPRR_SDK/cuda/lib64"
  lay_out_compilers
  lay_out_libraries
  lay_out_bazel_compilers
  lay_out_programs
  ln -sfn "$OMPRR_SDK" "$cache/sdk" # Where omprr and its users look.
}
