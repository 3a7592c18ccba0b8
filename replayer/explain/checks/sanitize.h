#ifndef OMPRR_REPLAYER_EXPLAIN_CHECKS_SANITIZE_H_
#define OMPRR_REPLAYER_EXPLAIN_CHECKS_SANITIZE_H_

#include <string>
#include <vector>

#include "formats/capture/history_reader.h"
#include "replayer/explain/rig.h"

namespace omprr {

// Runs a launch again to look for mistakes in the program, and adds them to the
// dossier. `plain` is its ordinary run.
void Sanitize(const HistoryReader& capture, const RecordedLaunch& launch,
              const Rig& rig, const Attempt& plain, Dossier& dossier);

// Sentences on what cannot be checked with this capture, on this device.
std::vector<std::string> ChecksLeftOut(const HistoryReader& capture,
                                       const pb::Device& device);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CHECKS_SANITIZE_H_
