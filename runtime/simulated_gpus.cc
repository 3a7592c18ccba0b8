#include "runtime/simulated_gpus.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "runtime/backends.h"
#include "runtime/image_choice.h"

namespace omprr {
namespace {

// "sm_90a" becomes "sm_90", and "gfx942" gets the features that it leaves open.
std::string AsDevice(const BackendTraits& traits, std::string architecture,
                     bool has_xnack) {
  if (traits.fit != BackendTraits::Fit::kTargetId) {
    if (architecture.ends_with('a')) architecture.pop_back();
    return architecture;
  }
  if (!absl::StrContains(architecture, "sramecc")) architecture += ":sramecc+";
  if (!absl::StrContains(architecture, "xnack"))
    architecture += has_xnack ? ":xnack+" : ":xnack-";
  return architecture;
}

std::string ProcessorOf(const std::string& architecture) {
  return architecture.substr(0, architecture.find(':'));
}

}  // namespace

std::optional<std::string> SimulatedArchitecture(
    std::string_view backend, std::span<const ImageDescription> images,
    std::span<const pb::Device> recorded, bool has_xnack) {
  const BackendTraits& traits = TraitsOf(backend);
  const std::vector<std::string> simulated =
      absl::StrSplit(traits.simulated_processors, ' ');
  std::vector<std::string> candidates;
  for (const pb::Device& device : recorded)
    candidates.push_back(ProcessorOf(device.architecture()));
  candidates.push_back(simulated[0]);
  for (const ImageDescription& image : images)
    candidates.push_back(image.architecture);
  pb::Device device;
  device.set_backend(std::string(backend));
  for (const std::string& candidate : candidates) {
    device.set_architecture(AsDevice(traits, candidate, has_xnack));
    if (std::ranges::count(simulated, ProcessorOf(device.architecture())) > 0 &&
        std::ranges::any_of(images, [&](const ImageDescription& image) {
          return ImageFit(image, device) > 0;
        })) {
      if (candidate == simulated[0]) break;
      return device.architecture();
    }
  }
  return std::nullopt;
}

void ChooseSimulatedGpus(std::span<const ImageDescription> images,
                         std::span<const pb::Device> recorded,
                         bool must_reach_host) {
  if (must_reach_host) {
    setenv("HSA_XNACK", "1", /*replace=*/0);
    setenv("OMPRR_SIM_CUDA_HOST_ACCESS", "1", /*replace=*/0);
  }
  const char* xnack = std::getenv("HSA_XNACK");
  for (const BackendTraits& traits : kBackendTable) {
    if (traits.simulated_processors.empty()) continue;
    const std::optional<std::string> architecture = SimulatedArchitecture(
        traits.name, images, recorded,
        xnack != nullptr && std::string_view(xnack) == "1");
    if (!architecture.has_value()) continue;
    setenv(
        absl::StrCat("OMPRR_SIM_", absl::AsciiStrToUpper(traits.name), "_ARCH")
            .c_str(),
        architecture->c_str(), /*replace=*/0);
  }
}

}  // namespace omprr
