#ifndef OMPRR_REPLAYER_PLAN_STATE_MERGE_H_
#define OMPRR_REPLAYER_PLAN_STATE_MERGE_H_

// What a global would have held before a launch, had the program been built
// with another initialiser. Restoring the recorded value would hide the edit,
// and keeping the new one would lose what the program wrote.

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "formats/capture/capture.pb.h"
#include "formats/image/type.h"

namespace omprr {

// A global's value, in a form that does not depend on where anything lies.
struct PortableValue {
  // Without any zeros at the end. A pointer into the image is replaced by a
  // number that stands for its target.
  std::string bytes;
  // The offsets of those pointers.
  std::set<uint64_t> pointers;
};

struct MergedState {
  // As in pb::Plan::Variable.
  std::vector<pb::Region::Extent> from_image;
  std::vector<pb::Region::Extent> ambiguous;
  // Whether a changed value is among `from_image`.
  bool uses_new_value = false;
  // Whether the host had replaced a changed value.
  bool was_overwritten = false;
};

// `region` says how large it is, and what the host copied to it. `type` may be
// null.
MergedState MergeState(const PortableValue& old_initial,
                       const PortableValue& new_initial,
                       const PortableValue& recorded, const pb::Region& region,
                       const Type* type);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_STATE_MERGE_H_
