#ifndef OMPRR_REPLAYER_REPORT_WORDING_H_
#define OMPRR_REPLAYER_REPORT_WORDING_H_

// Phrases that both reports use. They are plain text, not yet escaped.

#include <string>
#include <vector>

#include "replayer/compare/comparison.h"

namespace omprr {

std::string KernelTitle(const pb::Kernel& kernel);

// "within tolerance", "different (expected)"
std::string Outcome(const Comparison::Cell& cell);

// "sign of zero"
std::string KindWords(pb::Difference::Kind kind);

struct DifferenceFact {
  std::string name;
  std::string value;
};

// The count, values, errors and hint, as far as they are known.
std::vector<DifferenceFact> FactsOf(const pb::Difference& difference);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_WORDING_H_
