#include "formats/capture/copy.h"

#include <optional>

#include "base/progress.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// `earlier` is what the same memory held before, or null.
absl::Status Copy(const CaptureReader& from, const pb::Contents& contents,
                  const pb::Contents* earlier, CaptureWriter& to) {
  Progress progress("writing", ChunkCount(contents.size()));
  for (uint64_t i = 0; i < ChunkCount(contents.size()) && to.status().ok();
       ++i, progress.Advance()) {
    if (to.HasChunk(ChunkIdAt(contents, i))) continue;
    ASSIGN_OR_RETURN(const std::string_view chunk, from.ReadChunk(contents, i));
    to.AddChunk(chunk, earlier == nullptr
                           ? std::nullopt
                           : std::optional(ChunkIdAt(*earlier, i)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CopyImages(const CaptureReader& from, const pb::Module& module,
                        CaptureWriter& to) {
  for (const pb::Image& image : module.images()) {
    RETURN_IF_ERROR(Copy(from, image.contents(), nullptr, to));
  }
  return absl::OkStatus();
}

absl::Status CopyMemory(const CaptureReader& from, const pb::Inputs& inputs,
                        const pb::Outputs* outputs, CaptureWriter& to) {
  for (const pb::Region& region : inputs.regions()) {
    RETURN_IF_ERROR(Copy(from, region.contents(), nullptr, to));
  }
  if (outputs == nullptr) return absl::OkStatus();
  for (const pb::Outputs::Change& change : outputs->changes()) {
    RETURN_IF_ERROR(Copy(from, change.contents(),
                         &inputs.regions(change.region()).contents(), to));
  }
  return absl::OkStatus();
}

}  // namespace omprr
