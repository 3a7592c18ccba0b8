#ifndef OMPRR_REPLAYER_PLAN_UNCAPTURED_H_
#define OMPRR_REPLAYER_PLAN_UNCAPTURED_H_

// Doubts about memory that a recorded kernel could reach and the capture lacks,
// for when no replay shows whether the kernel used it.

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "replayer/plan/recorded_launch.h"
#include "replayer/verdict/evidence.h"

namespace omprr {

// Whether a kernel there could have followed a host pointer and lived.
bool ReachesHostMemory(const pb::Device& device, bool has_unified_memory);

// `reaches_host` is that. `may_hold_address` is asked about a variable, and
// `advice` says how to find out more.
void DoubtUncapturedMemory(
    const HistoryEntry& entry, bool reaches_host,
    absl::FunctionRef<bool(const std::string&)> may_hold_address,
    std::string_view advice, Dossier& dossier);

void DoubtUncapturedMemory(const RecordedLaunch& launch,
                           std::string_view advice, Dossier& dossier);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_UNCAPTURED_H_
