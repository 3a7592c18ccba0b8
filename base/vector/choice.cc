#include "base/vector/loops.h"

namespace omprr {

bool CanRun(const VectorLoops& loops) {
  // This may run before the constructor that would do it.
  __builtin_cpu_init();
  if (&loops == &kAvx512Loops) return __builtin_cpu_supports("avx512bw");
  return &loops != &kAvx2Loops || __builtin_cpu_supports("avx2");
}

const VectorLoops& Loops() {
  static const VectorLoops& widest =
      CanRun(kAvx512Loops) ? kAvx512Loops
                           : (CanRun(kAvx2Loops) ? kAvx2Loops : kSse2Loops);
  return widest;
}

}  // namespace omprr
