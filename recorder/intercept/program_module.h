#ifndef OMPRR_RECORDER_INTERCEPT_PROGRAM_MODULE_H_
#define OMPRR_RECORDER_INTERCEPT_PROGRAM_MODULE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "runtime/omp/abi.h"
#include "runtime/omp/entries.h"

namespace omprr {

// An executable or a shared library. Its views last until it is unregistered.
struct ProgramModule {
  // See EditedDescriptor.
  struct AddedEntry {
    omp::Entry entry;
    bool is_fragile;
  };

  struct Image {
    std::string_view bytes;
    ImageDescription description;
    uint64_t hash;
    absl::StatusOr<ImageLayout> layout;
    std::vector<AddedEntry> added_entries;
    std::string exported;

    bool is_bitcode() const {
      return description.form == ImageDescription::Form::kBitcode;
    }
    // What libomptarget is given.
    std::string_view registered_bytes() const {
      return exported.empty() ? bytes : exported;
    }
  };

  static absl::StatusOr<std::shared_ptr<ProgramModule>> Read(
      const omp::BinaryDescriptor& descriptor);

  std::string path;
  bool is_library = false;
  std::vector<Image> images;
  omp::EntryTable table;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_PROGRAM_MODULE_H_
