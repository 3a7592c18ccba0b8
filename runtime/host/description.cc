#include "runtime/host/description.h"

#include <cpuid.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/device.h"

// glibc's own view of the CPU, which GLIBC_TUNABLES can narrow. It decides
// which exp, sin and pow run. The header is C only.
#define _Bool bool
#include <sys/platform/x86.h>
#undef _Bool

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

std::string Features() {
  std::vector<std::string_view> names = {"sse2"};
  if (CPU_FEATURE_ACTIVE(SSE4_1)) names.emplace_back("sse4.1");
  if (CPU_FEATURE_ACTIVE(AVX)) names.emplace_back("avx");
  if (CPU_FEATURE_ACTIVE(AVX2)) names.emplace_back("avx2");
  if (CPU_FEATURE_ACTIVE(FMA)) names.emplace_back("fma");
  if (CPU_FEATURE_ACTIVE(FMA4)) names.emplace_back("fma4");
  if (CPU_FEATURE_ACTIVE(AVX512F)) names.emplace_back("avx512f");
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
