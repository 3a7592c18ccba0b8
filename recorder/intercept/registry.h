#ifndef OMPRR_RECORDER_INTERCEPT_REGISTRY_H_
#define OMPRR_RECORDER_INTERCEPT_REGISTRY_H_

// The program's code: its modules, their kernels, and the images that each
// device has loaded.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/range_map.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "recorder/intercept/offload_runtime.h"
#include "runtime/omp/abi.h"
#include "runtime/omp/entries.h"

namespace omprr {

// An executable or a shared library. Its views last until it is unregistered.
struct ProgramModule {
  struct Image {
    std::string_view bytes;
    ImageDescription description;
    uint64_t hash;
    absl::StatusOr<ImageLayout> layout;
    // See Registration.
    std::vector<omp::Entry> added_entries;
    std::string exported_bitcode;

    bool is_bitcode() const {
      return description.form == ImageDescription::Form::kBitcode;
    }
    // What libomptarget is given.
    std::string_view registered_bytes() const {
      return exported_bitcode.empty() ? bytes : exported_bitcode;
    }
  };

  static absl::StatusOr<std::shared_ptr<ProgramModule>> Read(
      const omp::BinaryDescriptor& descriptor);

  std::string path;
  std::vector<Image> images;
  omp::EntryTable table;
};

// What a snapshot needs to know of a loaded image.
struct ImageState {
  struct Variable {
    std::string key;
    std::string name;
    uint64_t address;
    uint64_t size;
    uint64_t host_address;  // 0 if the host cannot map it.
  };

  std::optional<uint64_t> base;
  uint64_t span = 0;
  std::vector<Variable> variables;
  // What exists on the device, but could not be located.
  std::vector<std::string> hidden;
  // Other things that a loader can find by name. A function has size 0.
  RangeMap<std::string> imports;
  bool uses_allocator = false;
};

// One image on one device.
class LoadedImage {
 public:
  // Must be made as soon as the device has loaded the image.
  LoadedImage(std::shared_ptr<const ProgramModule> module, int image);

  const std::shared_ptr<const ProgramModule>& module() const { return module_; }
  int image_index() const { return image_; }
  const ProgramModule::Image& image() const { return module_->images[image_]; }

  // Worked out on first use, by a thread that has the device to itself.
  const ImageState& State(const OffloadRuntime& runtime, int device);

 private:
  std::shared_ptr<const ProgramModule> module_;
  int image_;
  std::optional<uint64_t> base_in_process_;
  std::optional<ImageState> state_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_REGISTRY_H_
