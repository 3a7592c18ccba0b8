#include "recorder/intercept/program_module.h"

#include <span>

#include "base/status_macros.h"
#include "formats/storage/chunk.h"
#include "runtime/host/loaded_libraries.h"

namespace omprr {

absl::StatusOr<std::shared_ptr<ProgramModule>> ProgramModule::Read(
    const omp::BinaryDescriptor& descriptor) {
  auto module = std::make_shared<ProgramModule>();
  module->path = LibraryPath(&descriptor);
  module->is_library = !IsInExecutable(&descriptor);
  ASSIGN_OR_RETURN(
      module->table,
      WithContext(module->path, omp::ReadEntryTable({descriptor.entries_begin,
                                                     descriptor.entries_end})));
  for (const omp::DeviceImage& image :
       std::span(descriptor.images, descriptor.image_count)) {
    const std::string_view bytes(image.start, image.end);
    module->images.push_back(
        {bytes, DescribeImage(bytes), Hash64(bytes), ReadImageLayout(bytes)});
  }
  return module;
}

}  // namespace omprr
