#ifndef OMPRR_RECORDER_SNAPSHOT_UNTOUCHED_CHUNKS_H_
#define OMPRR_RECORDER_SNAPSHOT_UNTOUCHED_CHUNKS_H_

#include <cstdint>
#include <vector>

#include "recorder/snapshot/host_mappings.h"

namespace omprr {

// For each chunk of this process's memory, whether it is zeros that have no
// pages yet. Reading those would map the shared zero page, and each first write
// would then interrupt every processor. All false if Linux does not say.
std::vector<bool> FindUntouchedChunks(uint64_t address, uint64_t size,
                                      const HostMappings& mappings);

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_UNTOUCHED_CHUNKS_H_
