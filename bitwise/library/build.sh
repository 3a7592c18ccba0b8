#!/usr/bin/env bash
# Compiles the maths library to one file of bitcode that suits any processor of
# a target. LLVM 19's programs are on PATH.
# Usage: build.sh NEWLIB_ARCHIVE TRIPLE OUTPUT SOURCE...
set -euo pipefail
archive=$1 triple=$2 output=$3
shift 3
root=$(dirname "$0")/../..
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

from_newlib=(
  common/{exp,exp2,exp_data,log,log_data,log2,log2_data,pow,pow_log_data,math_err}
  common/{sinf,cosf,sincosf_data,math_errf}
  common/sf_{exp,exp2,exp2_data,log,log_data,log2,log2_data,pow,pow_log2_data}
  common/s_{cbrt,expm1,log1p,logb,scalbn}
  math/e_{acos,acosh,asin,atan2,atanh,cosh,fmod,hypot,j0,j1,jn,log10,rem_pio2,remainder,sinh}
  math/s_{asinh,atan,cos,erf,frexp,sin,tan,tanh}
  math/k_{cos,rem_pio2,sin,tan}
  math/er_lgamma
)
tar -x --no-same-owner -f "$archive" -C "$work" --strip-components=2 --wildcards '*/newlib/libm/*' '*/newlib/libc/include/*'

# The driver would choose a processor.
compile=(clang -cc1 -triple "$triple" -internal-isystem "$(clang -print-resource-dir)/include"
  -O2 -disable-llvm-passes -ffp-contract=off -fwrapv -relaxed-aliasing -emit-llvm-bc)
case $triple in
  x86_64-*) register=r compile+=(-pic-level 2) ;;
  nvptx64-*) register=l ;;
  amdgcn-*) register=v compile+=(-mcode-object-version=none) ;;
esac
for file in "${from_newlib[@]}"; do
  "${compile[@]}" -w -fno-builtin -internal-isystem "$work/libc/include" -I "$work/libm/common" \
    -D__IEEE_LITTLE_ENDIAN -D__OBSOLETE_MATH=0 -D_IEEE_LIBM -DWANT_ERRNO=0 -DWANT_ROUNDING=1 \
    "$work/libm/$file.c" -o "$work/newlib-${file/\//-}.bc"
done
for file; do
  "${compile[@]}" -std=c23 -Wall -Wextra -Werror -I "$root" "$file" -o "$work/own-${file##*/}.bc"
done

# Where an index into a constant table has only a few possible values, LLVM 19's
# OpenMP optimiser can load the first of them for all. That put atan off by up to
# 1.1. An empty instruction before each load hides where its pointer leads.
hide_tables() {
  awk -v register="$register" '
    / = load / && match($0, /, ptr( addrspace\([0-9]\))? %[^,]+/) {
      pointer = type = substr($0, RSTART + 2, RLENGTH - 2)
      sub(/ %.*/, "", type)
      printf "  %%hidden%d = call %s asm \"\", \"=%s,0\"(%s) nounwind willreturn memory(none)\n", NR, type, register, pointer
      $0 = substr($0, 1, RSTART + 1) type " %hidden" NR substr($0, RSTART + RLENGTH)
    }
    { print }'
}

# With names of their own, newlib's functions no longer need the attributes that
# would keep them from being inlined.
llvm-link -S "$work"/newlib-*.bc |
  sed -E 's/@([a-z][a-z0-9]*)\(/@newlib_\1(/g; s/nobuiltin/nounwind/; s/ "no-builtins"//' >"$work/newlib.ll"
llvm-link -S "$work/newlib.ll" "$work"/own-*.bc |
  sed -E 's/ "target-(cpu|features)"="[^"]*"//g' |
  opt -passes='internalize,default<O2>' -vectorize-slp=false -vectorize-loops=false \
    -internalize-public-api-list='__omprr_*,__mul?c3,__div?c3,abs,labs,llabs' -S |
  hide_tables | llvm-as -o "$output"

missing=$(llvm-nm --undefined-only --just-symbol-name "$output")
if [[ -n $missing ]]; then
  echo "$output lacks: $missing" >&2
  exit 1
fi
