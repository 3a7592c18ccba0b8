#include "runtime/image_choice.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

constexpr int kMachineCodeBonus = 1 << 20;

// Each of AMD's generic targets, and the processors that run its code.
constexpr std::pair<std::string_view, std::string_view> kGenericTargets[] = {
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx9-4-generic", "gfx942 gfx950"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic",
     "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic",
     "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {"gfx12-generic", "gfx1200 gfx1201"},
};

// A cubin runs on later minor versions of its own major one, and so does any
// "sm_100f" code. Other PTX and bitcode compile for every later device.
// "sm_90a" code runs on sm_90 alone.
int ComputeCapabilityFit(const ImageDescription& image,
                         std::string_view device) {
  std::string_view target = image.architecture;
  const bool is_specific = absl::ConsumeSuffix(&target, "a");
  const bool is_for_family =
      absl::ConsumeSuffix(&target, "f") || !image.needs_compiling();
  int built = 0;
  int present = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(target, "sm_"), &built) ||
      !absl::SimpleAtoi(absl::StripPrefix(device, "sm_"), &present) ||
      built <= 0 || built > present || present > kMachineCodeBonus / 4 ||
      (is_for_family && built / 10 != present / 10) ||
      (is_specific && built != present)) {
    return 0;
  }
  return 2 * built + is_specific;
}

bool IsGenericFor(std::string_view target, std::string_view processor) {
  return absl::c_any_of(kGenericTargets, [&](const auto& generic) {
    return generic.first == target &&
           absl::c_linear_search(absl::StrSplit(generic.second, ' '),
                                 processor);
  });
}

// "gfx90a:sramecc+:xnack-". An image that leaves a feature out runs either way.
int TargetIdFit(std::string_view image, std::string_view device) {
  const std::vector<std::string_view> wanted = absl::StrSplit(image, ':');
  const std::vector<std::string_view> present = absl::StrSplit(device, ':');
  const bool is_exact = wanted[0] == present[0];
  const bool fits =
      (is_exact || IsGenericFor(wanted[0], present[0])) &&
      std::all_of(wanted.begin() + 1, wanted.end(), [&](std::string_view part) {
        return absl::c_linear_search(present, part);
      });
  return fits ? static_cast<int>(wanted.size()) + (is_exact ? 16 : 0) : 0;
}

int ArchitectureFit(const ImageDescription& image, const pb::Device& device) {
  switch (TraitsOf(image.backend).fit) {
    case BackendTraits::Fit::kSameArchitecture:
      return image.architecture == device.architecture();
    case BackendTraits::Fit::kComputeCapability:
      return ComputeCapabilityFit(image, device.architecture());
    case BackendTraits::Fit::kTargetId:
      return TargetIdFit(image.architecture, device.architecture());
  }
  return 0;
}

}  // namespace

int ImageFit(const ImageDescription& image, const pb::Device& device) {
  if (image.backend != device.backend()) return 0;
  const int fit = ArchitectureFit(image, device);
  if (fit == 0 || image.needs_compiling()) return fit;
  return image.form == ImageDescription::Form::kMachineCode
             ? fit + kMachineCodeBonus
             : 0;
}

const std::string& ArchitectureToCompileFor(const ImageDescription& image,
                                            const pb::Device& device) {
  const std::string& own = image.architecture;
  const bool suits_later_devices =
      TraitsOf(image.backend).fit == BackendTraits::Fit::kComputeCapability &&
      !own.empty() && absl::ascii_isdigit(own.back());
  return suits_later_devices ? device.architecture() : own;
}

}  // namespace omprr
