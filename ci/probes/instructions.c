// Instructions whose bits the manuals leave open, or on which published results
// from cards disagree with the simulators. Each probe has a form for one
// vendor, and gives zeros on the other.

#include "ci/probes/operands.h"

#ifdef __NVPTX__
#define NVIDIA(...) __VA_ARGS__
#else
#define NVIDIA(...)
#endif
#ifdef __AMDGCN__
#define AMD(...) __VA_ARGS__
#else
#define AMD(...)
#endif

#define PTX_FLOAT(name, text) \
  PROBE(ptx_##name, float, NVIDIA(__asm__(text : "=f"(r) : "f"(x), "f"(y))))
#define PTX_DOUBLE(name, text) \
  PROBE(ptx_##name, double, NVIDIA(__asm__(text : "=d"(r) : "d"(x), "d"(y))))
#define AMD_UNARY(name, type) \
  PROBE(amd_##name, type, AMD(r = __builtin_amdgcn_##name(x)))

PTX_FLOAT(rcp, "rcp.approx.f32 %0, %1;")
PTX_FLOAT(sqrt, "sqrt.approx.f32 %0, %1;")
PTX_FLOAT(rsqrt, "rsqrt.approx.f32 %0, %1;")
PTX_FLOAT(sin, "sin.approx.f32 %0, %1;")
PTX_FLOAT(cos, "cos.approx.f32 %0, %1;")
PTX_FLOAT(ex2, "ex2.approx.f32 %0, %1;")
PTX_FLOAT(lg2, "lg2.approx.f32 %0, %1;")
PTX_FLOAT(div, "div.approx.f32 %0, %1, %2;")
PTX_FLOAT(div_full, "div.full.f32 %0, %1, %2;")
PTX_DOUBLE(rcp_double, "rcp.approx.ftz.f64 %0, %1;")
PTX_DOUBLE(rsqrt_double, "rsqrt.approx.f64 %0, %1;")
// The assembler may fuse these two.
PTX_DOUBLE(mul_add, "{ .reg .f64 t; mul.f64 t, %1, %1; add.f64 %0, t, %2; }")
PTX_FLOAT(half_upwards,
          "{ .reg .b16 h; cvt.rp.ftz.f16.f32 h, %1; cvt.f32.f16 %0, h; }")
PTX_FLOAT(half_downwards,
          "{ .reg .b16 h; cvt.rm.ftz.f16.f32 h, %1; cvt.f32.f16 %0, h; }")
PTX_FLOAT(carry_after_sub,
          "{ .reg .b32 a, b; mov.b32 a, %1; mov.b32 b, %2; sub.cc.u32 a, a, b; "
          "addc.u32 a, 0, 0; cvt.rn.f32.u32 %0, a; }")
PTX_DOUBLE(wide_bfe,
           "{ .reg .b64 a; .reg .b32 p; mov.b64 a, %1; mov.u32 p, 260; "
           "bfe.u64 a, a, p, p; mov.b64 %0, a; }")
PTX_DOUBLE(wide_bfi,
           "{ .reg .b64 a, b; .reg .b32 p; mov.b64 a, %1; mov.b64 b, %2; "
           "mov.u32 p, 260; bfi.b64 a, a, b, p, p; mov.b64 %0, a; }")

AMD_UNARY(rcpf, float)
AMD_UNARY(sqrtf, float)
AMD_UNARY(rsqf, float)
AMD_UNARY(sinf, float)
AMD_UNARY(cosf, float)
AMD_UNARY(exp2f, float)
AMD_UNARY(logf, float)
AMD_UNARY(rcp, double)
AMD_UNARY(sqrt, double)
AMD_UNARY(rsq, double)
PROBE(amd_div_scale, double,
      AMD(_Bool scaled; r = __builtin_amdgcn_div_scale(x, y, 1, &scaled)))
PROBE(amd_div_fmas, double, AMD(r = __builtin_amdgcn_div_fmas(x, y, x, i % 2)))

PROBE(divide_float, float, r = x / y)
PROBE(divide_double, double, r = x / y)

int main(void) { return 0; }
