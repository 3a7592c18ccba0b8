#include "runtime/survey/chunk_summary.h"

#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <bit>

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

// Out of line, so that the compiler cannot move its arithmetic past MXCSR.
[[gnu::noinline]] void JoinInto(const VectorLoops::Summary& part,
                                bool is_negated, VectorLoops::Summary& whole) {
  whole.nans += part.nans;
  whole.infinities += part.infinities;
  whole.least = std::min(whole.least, part.least);
  whole.greatest = std::max(whole.greatest, part.greatest);
  whole.sum_of_magnitudes += part.sum_of_magnitudes;
  whole.scrambled_sum += is_negated ? -part.scrambled_sum : part.scrambled_sum;
}

void NormaliseNumber(double& number) {
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  const uint64_t magnitude = std::bit_cast<uint64_t>(number) << 1 >> 1;
  if ((magnitude & kExponent) == 0) number = 0;
  if (magnitude > kExponent) number = __builtin_nan("");
}

ChunkSummary Summarise(std::string_view chunk) {
  const QuietArithmetic quiet;
  ChunkSummary summary = {Loops().summarise_doubles(chunk.data(), chunk.size()),
                          Loops().summarise_floats(chunk.data(), chunk.size())};
  summary.Normalise();
  return summary;
}

// All zeros at first, so that the table takes no room in the file.
struct Remembered {
  std::atomic_flag is_busy;
  ChunkId id;
  VectorLoops::Summary doubles;
  VectorLoops::Summary floats;
};

}  // namespace

void ChunkSummary::Normalise() {
  for (VectorLoops::Summary* summary : {&doubles, &floats}) {
    for (double* number :
         {&summary->least, &summary->greatest, &summary->scrambled_sum})
      NormaliseNumber(*number);
  }
}

void ChunkSummary::Join(const ChunkSummary& part, bool is_negated) {
  const QuietArithmetic quiet;
  JoinInto(part.doubles, is_negated, doubles);
  JoinInto(part.floats, is_negated, floats);
}

// Most of what a launch reaches is as the last one left it.
ChunkSummary SummariseChunk(std::string_view chunk, const ChunkId& id) {
  static Remembered recent[1 << 14];
  Remembered& slot = recent[id[0] % std::size(recent)];
  // It never waits, so a slot that a fork left busy costs only time.
  if (slot.is_busy.test_and_set(std::memory_order_acquire))
    return Summarise(chunk);
  const ChunkSummary summary = slot.id == id
                                   ? ChunkSummary{slot.doubles, slot.floats}
                                   : Summarise(chunk);
  slot.id = id;
  slot.doubles = summary.doubles;
  slot.floats = summary.floats;
  slot.is_busy.clear(std::memory_order_release);
  return summary;
}

}  // namespace omprr
