#ifndef OMPRR_REPLAYER_REPORT_STANDING_H_
#define OMPRR_REPLAYER_REPORT_STANDING_H_

#include <compare>

#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// What launches are counted and grouped by.
struct Standing {
  static Standing Of(const pb::Judgement& judgement) {
    return {judgement.verdict(), judgement.expected()};
  }

  auto operator<=>(const Standing&) const = default;

  pb::Verdict verdict;
  bool expected;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_STANDING_H_
