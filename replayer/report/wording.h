#ifndef OMPRR_REPLAYER_REPORT_WORDING_H_
#define OMPRR_REPLAYER_REPORT_WORDING_H_

// Phrases that several forms use. They are plain text, not yet escaped.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replayer/report/standing.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// On a terminal: "within_tolerance", "different, as expected".
std::string StandingName(Standing standing);

// In HTML and JUnit: "within tolerance", "different (expected)".
std::string StandingWords(Standing standing);

// "and 12 more variables"
std::string AndMore(uint64_t count, std::string_view singular);

// "sign of zero"
std::string KindWords(pb::Difference::Kind kind);

// The largest errors, and first any NaNs and infinities. May be empty.
std::string Errors(const pb::Difference& difference);

// Null if no value differs.
const pb::Difference* WorstDifference(const pb::Judgement& judgement);

// How large it is, in a few words: "3 ULP".
std::string Magnitude(const pb::Difference& difference);

struct DifferenceFact {
  std::string name;
  std::string value;
};

// The count, values, errors and hint, as far as they are known.
std::vector<DifferenceFact> FactsOf(const pb::Difference& difference);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_WORDING_H_
