#ifndef OMPRR_RECORDER_INTERCEPT_LOADED_IMAGE_H_
#define OMPRR_RECORDER_INTERCEPT_LOADED_IMAGE_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "recorder/intercept/program_module.h"
#include "recorder/snapshot/source.h"

namespace omprr {

// One image on one device.
class LoadedImage {
 public:
  // Must be made as soon as the device has loaded the image.
  LoadedImage(std::shared_ptr<const ProgramModule> module, int image);

  const std::shared_ptr<const ProgramModule>& module() const { return module_; }
  const ProgramModule::Image& image() const { return module_->images[image_]; }

  // For a copy to device memory that is in no allocation. Until the first
  // snapshot, it is not known whether that memory is this image's.
  void NoteCopy(Extent extent) { copied_to_.Add(extent); }

  // Worked out on first use, by a thread that has the device to itself.
  SnapshotSource::Image Locate(const MemoryAccess& memory, bool for_hashing);

 private:
  void LocateVariables(const MemoryAccess& memory, ImageState& state) const;
  void LocateImports(ImageState& state) const;
  void LocateCode(ImageState& state) const;

  std::shared_ptr<const ProgramModule> module_;
  int image_;
  std::optional<uint64_t> base_in_process_;
  std::optional<ImageState> state_;
  ExtentSet copied_to_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_LOADED_IMAGE_H_
