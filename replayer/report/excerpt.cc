#include "replayer/report/excerpt.h"

namespace omprr {

bool IsFailing(const pb::Difference& difference) {
  return difference.beyond_tolerance() > 0 &&
         !difference.has_expected_because();
}

Excerpt<pb::Difference> ExcerptOfDifferences(const pb::Judgement& judgement) {
  Excerpt<pb::Difference> excerpt;
  for (const bool failing : {true, false}) {
    for (const pb::Difference& difference : judgement.differences()) {
      if (excerpt.shown.size() == kMostVariablesShown) break;
      if (IsFailing(difference) == failing)
        excerpt.shown.push_back(&difference);
    }
  }
  excerpt.left_out = judgement.differences_size() - excerpt.shown.size();
  return excerpt;
}

Excerpt<std::string> ExcerptOfNotes(
    const google::protobuf::RepeatedPtrField<std::string>& notes) {
  Excerpt<std::string> excerpt;
  for (const std::string& note : notes) {
    if (excerpt.shown.size() == kMostNotesShown) break;
    excerpt.shown.push_back(&note);
  }
  excerpt.left_out = notes.size() - excerpt.shown.size();
  return excerpt;
}

}  // namespace omprr
