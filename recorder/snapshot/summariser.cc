#include "recorder/snapshot/summariser.h"

#include "base/bytes.h"

namespace omprr {
namespace {

void Write(const VectorLoops::Summary& summary, uint64_t count,
           pb::Summary& stored) {
  stored.set_count(count);
  if (summary.nans > 0) stored.set_nans(summary.nans);
  if (summary.infinities > 0) stored.set_infinities(summary.infinities);
  stored.set_least(summary.least);
  stored.set_greatest(summary.greatest);
  stored.set_sum_of_magnitudes(summary.sum_of_magnitudes);
  stored.set_scrambled_sum(summary.scrambled_sum);
}

}  // namespace

void Summariser::Add(const ChunkSummary& chunk, uint64_t size) {
  whole_.Join(chunk, /*is_negated=*/(Hash64(AsBytes(size_)) & 1) != 0);
  size_ += size;
}

void Summariser::WriteTo(pb::VariableHash& hash) const {
  if (size_ % sizeof(double) == 0)
    Write(whole_.doubles, size_ / sizeof(double), *hash.mutable_doubles());
  if (size_ % sizeof(float) == 0)
    Write(whole_.floats, size_ / sizeof(float), *hash.mutable_floats());
}

}  // namespace omprr
