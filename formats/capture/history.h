#ifndef OMPRR_FORMATS_CAPTURE_HISTORY_H_
#define OMPRR_FORMATS_CAPTURE_HISTORY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/capture/capture.pb.h"

namespace omprr {

// Below this, as on the heap of a non-PIE program, ordinary integers look like
// addresses.
inline constexpr uint64_t kLowestDistinctAddress = uint64_t{1} << 40;

// What `record --sanitize` fills new memory with. As a float or as a double, it
// is a NaN.
inline constexpr uint32_t kPoisonWord = 0x7ff4dead;

// One launch of a capture or a result.
struct HistoryEntry {
  pb::Launch launch;
  // Absent if the kernel never returned.
  std::optional<pb::Completion> completion;
  // The completion is absent, and damage may be the cause.
  bool end_is_lost = false;

  bool captured() const { return launch.has_inputs_offset(); }
  bool has_outputs() const {
    return completion.has_value() && completion->has_outputs_offset();
  }
  bool host_fallback() const {
    return completion.has_value() && completion->host_fallback();
  }
  std::vector<pb::Caveat> caveats() const;
};

// Whether the host's threads could write to it while the kernel ran.
bool IsInHostMemory(const pb::Region& region);
// The same, but only if some GPUs cannot reach it.
bool IsOrdinaryHostMemory(const pb::Region& region);

uint64_t TotalSize(const pb::Inputs& inputs);

bool IsChanged(const pb::Outputs& outputs, uint32_t region);

// What the region held after the launch.
const pb::Contents& ContentsAfter(const pb::Inputs& inputs,
                                  const pb::Outputs& outputs, uint32_t region);

// Whether NAME=value belongs in Process.environment.
bool IsOpenMpVariable(std::string_view assignment);

// The names below appear in JSON, and never change.
std::string_view OriginName(pb::Launch::Origin origin);
std::string_view VerdictName(pb::Verdict verdict);
std::string_view CaveatName(pb::Caveat::Kind kind);

// One sentence, without its full stop.
std::string DescribeCaveat(const pb::Caveat& caveat);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_HISTORY_H_
