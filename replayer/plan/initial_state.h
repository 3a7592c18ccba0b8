#ifndef OMPRR_REPLAYER_PLAN_INITIAL_STATE_H_
#define OMPRR_REPLAYER_PLAN_INITIAL_STATE_H_

// What an image's variables hold before any kernel runs. The loader and the
// constructors have a say in that, so it is found by loading the image.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/range_map.h"
#include "formats/image/elf_file.h"
#include "replayer/plan/module_code.h"
#include "replayer/plan/plan.pb.h"
#include "replayer/plan/state_merge.h"

namespace omprr {

// Says what the pointers of one loaded image point at.
class PointerTargets {
 public:
  // `base` is absent if the image is not in one piece.
  PointerTargets(const ModuleCode::Image& image, std::optional<uint64_t> base);

  // Something that was located by name. A function has size 0.
  void Add(const std::string& key, uint64_t address, uint64_t size);

  PortableValue Portable(std::string bytes) const;

 private:
  std::optional<uint64_t> TargetOf(uint64_t word) const;
  std::string_view BytesAt(uint64_t value) const;

  const ModuleCode::Image& image_;
  absl::StatusOr<ElfFile> elf_;
  std::optional<uint64_t> base_;
  RangeMap<std::string> symbols_;
};

// By key. A variable whose value is unknown is left out.
using InitialValues = std::map<std::string, PortableValue, std::less<>>;

InitialValues ValuesAsLoaded(const ModuleCode::Image& image,
                             const pb::InitialState& state);

// As far as the file alone tells.
InitialValues ValuesAsStored(const ModuleCode::Image& image);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_INITIAL_STATE_H_
