#ifndef OMPRR_RUNTIME_IMAGE_CHOICE_H_
#define OMPRR_RUNTIME_IMAGE_CHOICE_H_

#include <string>

#include "formats/capture/capture.pb.h"
#include "formats/image/code_image.h"

namespace omprr {

// 0 if the device cannot run the image. A closer fit is higher, and any
// machine code is closer than what must be compiled first.
int ImageFit(const ImageDescription& image, const pb::Device& device);

// Code for a plain "sm_80" is compiled for the device at hand. Other code is
// compiled for the processor that it names.
const std::string& ArchitectureToCompileFor(const ImageDescription& image,
                                            const pb::Device& device);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_IMAGE_CHOICE_H_
