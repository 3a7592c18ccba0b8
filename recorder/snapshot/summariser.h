#ifndef OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_
#define OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_

#include <cstdint>

#include "formats/capture/capture.pb.h"
#include "runtime/survey/chunk_summary.h"

namespace omprr {

// Summarises one variable, as doubles and as floats. It leaves the program's
// floating-point state as it is.
class Summariser {
 public:
  // Give it the chunks in order.
  void Add(const ChunkSummary& chunk, uint64_t size);

  void WriteTo(pb::VariableHash& hash) const;

 private:
  uint64_t size_ = 0;
  ChunkSummary whole_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_
