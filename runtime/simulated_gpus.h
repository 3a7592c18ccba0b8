#ifndef OMPRR_RUNTIME_SIMULATED_GPUS_H_
#define OMPRR_RUNTIME_SIMULATED_GPUS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/capture/capture.pb.h"
#include "formats/image/code_image.h"

namespace omprr {

// What a backend's simulator must be to run one of the images: like a recorded
// device if it can, and otherwise its default, or what the first image names.
// Absent if the default will do, or if nothing will.
std::optional<std::string> SimulatedArchitecture(
    std::string_view backend, std::span<const ImageDescription> images,
    std::span<const pb::Device> recorded, bool has_xnack);

// Sets those of the simulators' variables that the user has not. Call it before
// they start.
void ChooseSimulatedGpus(std::span<const ImageDescription> images,
                         std::span<const pb::Device> recorded,
                         bool must_reach_host);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SIMULATED_GPUS_H_
