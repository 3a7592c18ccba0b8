#include "sim/core/check/shadow.h"

namespace omprr::sim {

void Shadow::Page::Narrow(int bits) {
  for (std::vector<Stamp>* stamps : {&writes, &reads, &other_reads}) {
    if (stamps->empty()) continue;
    std::vector<Stamp> narrower(kPageSize >> bits);
    for (size_t i = 0; i < narrower.size(); ++i)
      narrower[i] = (*stamps)[i >> (cell_bits - bits)];
    *stamps = std::move(narrower);
  }
  cell_bits = bits;
}

}  // namespace omprr::sim
