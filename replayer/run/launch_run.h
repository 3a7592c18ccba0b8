#ifndef OMPRR_REPLAYER_RUN_LAUNCH_RUN_H_
#define OMPRR_REPLAYER_RUN_LAUNCH_RUN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/progress.h"
#include "replayer/plan/planner.h"
#include "replayer/replay.pb.h"
#include "replayer/run/address_map.h"
#include "replayer/run/placement.h"
#include "runtime/omp/program.h"

namespace omprr {

// One run of one launch, in the process that holds the device.
class LaunchRun {
 public:
  // `programs` are plan.images, loaded.
  LaunchRun(CaptureReader& capture, LaunchPlan plan, const pb::Request& request,
            Device& device, std::vector<omp::Program*> programs);

  // Puts the inputs on the device.
  absl::StatusOr<pb::Placement> Restore();
  absl::Status Launch();
  // Compares every byte. `store` gets the chunks that the capture lacks.
  absl::StatusOr<pb::Run> Verify(
      const std::function<absl::Status(std::string_view)>& store);

 private:
  std::string Step(std::string_view verb) const;
  absl::Status PlaceAllocations();
  absl::StatusOr<uint64_t> SymbolAddress(uint32_t image,
                                         const ImageSymbol& symbol);
  absl::Status MapImage(uint32_t image);
  absl::Status MapFunctionsOutsideImages();
  uint64_t AddressOf(const pb::Target& target) const;
  void MapKnownPointer(const pb::Target& target);

  // `type` is that of the word, if known.
  uint64_t Translate(uint64_t word, const Type* type,
                     const std::string& holder);
  absl::Status RestoreRegion(int index, Progress& progress);
  absl::Status VerifyRegion(
      int index, const std::function<absl::Status(std::string_view)>& store,
      Progress& progress);
  void UndoRelocation(int index, uint64_t offset, std::string_view expected,
                      std::string& actual);
  bool IsOpaque(uint64_t recorded, const Type* type) const;
  // Of the number or pointer there, if it is known.
  const Type* TypeAt(int index, uint64_t offset) const;

  CaptureReader& capture_;
  LaunchPlan plan_;
  const pb::Request& request_;
  Device& device_;
  std::vector<omp::Program*> programs_;
  std::optional<Placement> memory_;
  AddressMap map_;
  // The recorded ranges of images that another build or target replaces.
  RangeMap<bool> replaced_images_;
  std::vector<uint64_t> parameters_;
  pb::Placement placement_;
  pb::Run run_;
  std::string buffer_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_LAUNCH_RUN_H_
