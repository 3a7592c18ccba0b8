#ifndef OMPRR_REPLAYER_REPORT_EXCERPT_H_
#define OMPRR_REPLAYER_REPORT_EXCERPT_H_

// How much of one launch a form for people shows. Only the JSON is complete.

#include <cstddef>
#include <string>
#include <vector>

#include "replayer/verdict/judgement.pb.h"

namespace omprr {

inline constexpr size_t kMostVariablesShown = 8;
inline constexpr size_t kMostNotesShown = 10;

// It points into the list that it was taken from.
template <typename Item>
struct Excerpt {
  std::vector<const Item*> shown;
  size_t left_out = 0;
};

// The policy neither tolerates nor expects it.
bool IsFailing(const pb::Difference& difference);

// The failing ones come first, so that the cap cannot hide them all.
Excerpt<pb::Difference> ExcerptOfDifferences(const pb::Judgement& judgement);

Excerpt<std::string> ExcerptOfNotes(
    const google::protobuf::RepeatedPtrField<std::string>& notes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_EXCERPT_H_
