#ifndef OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_
#define OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_

#include <cstdint>
#include <string_view>

#include "base/vector/loops.h"
#include "formats/capture/capture.pb.h"
#include "formats/storage/chunk.h"

namespace omprr {

// Summarises one variable, as doubles and as floats. It leaves the program's
// floating-point state as it is.
class Summariser {
 public:
  // Give it the chunks in order. `id` is the hash of `chunk`.
  void Add(std::string_view chunk, const ChunkId& id);

  void WriteTo(pb::VariableHash& hash) const;

 private:
  static constexpr VectorLoops::Summary kEmpty = {.least = __builtin_inf(),
                                                  .greatest = -__builtin_inf()};

  uint64_t size_ = 0;
  VectorLoops::Summary doubles_ = kEmpty;
  VectorLoops::Summary floats_ = kEmpty;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_SUMMARISER_H_
