#include "replayer/plan/uncaptured.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "runtime/backends.h"

namespace omprr {

bool ReachesHostMemory(const pb::Device& device, bool has_unified_memory) {
  // Format 1 tells it only by the architecture.
  return IsCpu(device.backend()) || has_unified_memory ||
         device.reaches_host_memory() ||
         absl::StrContains(device.architecture(), "xnack+");
}

void DoubtUncapturedMemory(
    const HistoryEntry& entry, bool reaches_host,
    absl::FunctionRef<bool(const std::string&)> may_hold_address,
    std::string_view advice, Dossier& dossier) {
  for (const pb::Caveat& caveat : entry.caveats()) {
    if (caveat.kind() == pb::Caveat::DEVICE_HEAP &&
        may_hold_address(caveat.subject()))
      dossier.Add(pb::DEVICE_HEAP, DescribeCaveat(caveat));
  }
  for (const pb::Caveat& caveat : entry.launch.caveats()) {
    // Any GPU can reach pinned memory, which comes as a parameter.
    if (caveat.kind() == pb::Caveat::HOST_POINTER &&
        (caveat.is_parameter() ||
         (reaches_host && may_hold_address(caveat.subject())))) {
      dossier.Add(
          pb::HOST_POINTER_UNCHECKED,
          absl::StrCat(DescribeCaveat(caveat),
                       ", and the recorded kernel may have written there; ",
                       advice));
    }
  }
}

void DoubtUncapturedMemory(const RecordedLaunch& launch,
                           std::string_view advice, Dossier& dossier) {
  DoubtUncapturedMemory(
      *launch.entry,
      ReachesHostMemory(*launch.device, launch.has_unified_memory),
      [&](const std::string& name) { return launch.MayHoldAddress(name); },
      advice, dossier);
}

}  // namespace omprr
