#include "recorder/snapshot/summariser.h"

#include <xmmintrin.h>

#include <algorithm>
#include <mutex>

#include "base/bytes.h"

namespace omprr {
namespace {

// No trap fires, and no flag stays raised. Subnormals are flushed, because
// integers look like them and would be very slow.
class QuietArithmetic {
 public:
  QuietArithmetic() {
    constexpr unsigned kDenormalsAreZero = 0x40;
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | kDenormalsAreZero);
  }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;
  ~QuietArithmetic() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

struct ChunkSummary {
  ChunkId id;
  VectorLoops::Summary doubles;
  VectorLoops::Summary floats;
};

ChunkSummary Summarise(std::string_view chunk, const ChunkId& id) {
  return {id, Loops().summarise_doubles(chunk.data(), chunk.size()),
          Loops().summarise_floats(chunk.data(), chunk.size())};
}

// Most of what a launch reaches is as the last one left it.
ChunkSummary Recall(std::string_view chunk, const ChunkId& id) {
  static ChunkSummary recent[1 << 14];
  static std::mutex mutex;
  // It never waits, so a lock that a fork left held costs only time.
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock.owns_lock()) return Summarise(chunk, id);
  ChunkSummary& slot = recent[id[0] % std::size(recent)];
  if (slot.id != id) slot = Summarise(chunk, id);
  return slot;
}

// Out of line, so that the compiler cannot move its arithmetic past MXCSR.
[[gnu::noinline]] void Join(const VectorLoops::Summary& part, bool is_negated,
                            VectorLoops::Summary& whole) {
  whole.nans += part.nans;
  whole.infinities += part.infinities;
  whole.least = std::min(whole.least, part.least);
  whole.greatest = std::max(whole.greatest, part.greatest);
  whole.sum_of_magnitudes += part.sum_of_magnitudes;
  whole.scrambled_sum += is_negated ? -part.scrambled_sum : part.scrambled_sum;
}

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

void Summariser::Add(std::string_view chunk, const ChunkId& id) {
  const QuietArithmetic quiet;
  const ChunkSummary part = Recall(chunk, id);
  const bool is_negated = (Hash64(AsBytes(size_)) & 1) != 0;
  Join(part.doubles, is_negated, doubles_);
  Join(part.floats, is_negated, floats_);
  size_ += chunk.size();
}

void Summariser::WriteTo(pb::VariableHash& hash) const {
  if (size_ % sizeof(double) == 0)
    Write(doubles_, size_ / sizeof(double), *hash.mutable_doubles());
  if (size_ % sizeof(float) == 0)
    Write(floats_, size_ / sizeof(float), *hash.mutable_floats());
}

}  // namespace omprr
