#include "runtime/host/description.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/device.h"

namespace omprr {
namespace {

std::string ProcessorName() {
  constexpr unsigned kFirstBrandLeaf = 0x80000002;
  unsigned words[13] = {};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* part = words + 4 * leaf;
    __get_cpuid(kFirstBrandLeaf + leaf, part, part + 1, part + 2, part + 3);
  }
  return std::string(
      absl::StripAsciiWhitespace(reinterpret_cast<const char*>(words)));
}

// glibc's own view of the CPU decides which exp, sin and pow run.
// GLIBC_TUNABLES can narrow it, which glibc tells from 2.33.
bool IsLeftOnByGlibc(unsigned leaf, unsigned word, unsigned bit) {
  struct Leaf {
    unsigned present[4];
    unsigned active[4];
  };
  auto* const find = reinterpret_cast<const Leaf* (*)(unsigned)>(
      dlsym(RTLD_DEFAULT, "__x86_get_cpuid_feature_leaf"));
  dlerror();  // The program must not find a failed look-up there.
  return find == nullptr || (find(leaf)->active[word] & bit) != 0;
}

std::string Features() {
  // As <sys/platform/x86.h> numbers them.
  constexpr unsigned kLeaf1 = 0, kLeaf7 = 1, kExtended = 2, kEbx = 1, kEcx = 2;
  __builtin_cpu_init();
  std::vector<std::string_view> names = {"sse2"};
  const auto add = [&](std::string_view name, bool is_supported, unsigned leaf,
                       unsigned word, unsigned bit) {
    if (is_supported && IsLeftOnByGlibc(leaf, word, bit)) names.push_back(name);
  };
  add("sse4.1", __builtin_cpu_supports("sse4.1"), kLeaf1, kEcx, bit_SSE4_1);
  add("avx", __builtin_cpu_supports("avx"), kLeaf1, kEcx, bit_AVX);
  add("avx2", __builtin_cpu_supports("avx2"), kLeaf7, kEbx, bit_AVX2);
  add("fma", __builtin_cpu_supports("fma"), kLeaf1, kEcx, bit_FMA);
  add("fma4", __builtin_cpu_supports("fma4"), kExtended, kEcx, bit_FMA4);
  add("avx512f", __builtin_cpu_supports("avx512f"), kLeaf7, kEbx, bit_AVX512F);
  return absl::StrJoin(names, " ");
}

int ProcessorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

pb::Device DescribeHost() {
  pb::Device device;
  device.set_backend("host");
  device.set_index(0);
  device.set_architecture("x86_64");
  device.set_name(ProcessorName());
  AddFact(device, "libm", absl::StrCat("glibc ", gnu_get_libc_version()));
  AddFact(device, "CPU features", Features());
  AddFact(device, "processors", absl::StrCat(ProcessorCount()));
  return device;
}

}  // namespace omprr
