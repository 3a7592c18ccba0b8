#ifndef OMPRR_SIM_CORE_CHECK_SHADOW_H_
#define OMPRR_SIM_CORE_CHECK_SHADOW_H_

#include <cstdint>
#include <vector>

#include "sim/core/check/ordering.h"

namespace omprr::sim {

// One access, in a word. All zeros stands for none.
struct Stamp {
  static constexpr int kSiteBits = 13;
  // A silent write leaves the memory as it was.
  enum Kind : uint8_t { kPlain, kAtomic, kSilent };

  bool is_set() const { return time != 0; }
  Moment moment() const {
    return {static_cast<uint32_t>(thread), static_cast<uint32_t>(time)};
  }

  uint64_t thread : Ordering::kThreadBits;
  uint64_t time : Ordering::kTimeBits;
  uint64_t site : kSiteBits;
  uint64_t kind : 2;
};

// The last accesses to each part of a range of memory.
class Shadow {
 public:
  static constexpr uint64_t kPageSize = 1024;
  static constexpr int kWidestCellBits = 3;

  // Its cells are as wide as the narrowest access so far.
  struct Page {
    // Gives `stamps` an entry for each cell.
    std::vector<Stamp>& Filled(std::vector<Stamp>& stamps) const {
      if (stamps.empty()) stamps.resize(kPageSize >> cell_bits);
      return stamps;
    }
    void Narrow(int bits);

    int cell_bits = kWidestCellBits;
    // Each is empty until it is needed. The reads are those since the write. Of
    // two by different threads, at least one is not by the next writer.
    std::vector<Stamp> writes;
    std::vector<Stamp> reads;
    std::vector<Stamp> other_reads;
  };

  Shadow(uint64_t address, uint64_t size)
      : first_page_(address / kPageSize),
        page_count_((address + size) / kPageSize + 1 - first_page_) {}

  // `address` is in the range.
  Page& PageAt(uint64_t address) {
    if (pages_.empty()) pages_.resize(page_count_);
    return pages_[address / kPageSize - first_page_];
  }

 private:
  uint64_t first_page_;
  uint64_t page_count_;
  std::vector<Page> pages_;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_CHECK_SHADOW_H_
