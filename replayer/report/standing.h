#ifndef OMPRR_REPLAYER_REPORT_STANDING_H_
#define OMPRR_REPLAYER_REPORT_STANDING_H_

#include <compare>

#include "replayer/verdict/findings.h"

namespace omprr {

// What launches are counted and grouped by.
struct Standing {
  static Standing Of(const pb::Judgement& judgement) {
    return {judgement.verdict(), judgement.expected(), HasErrors(judgement)};
  }

  auto operator<=>(const Standing&) const = default;

  pb::Verdict verdict;
  bool expected;
  bool has_errors = false;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_STANDING_H_
