#ifndef OMPRR_REPLAYER_VERDICT_FINDINGS_H_
#define OMPRR_REPLAYER_VERDICT_FINDINGS_H_

// Mistakes in the program. They leave a launch's verdict as it is, but an error
// keeps it from passing.

#include <string_view>
#include <vector>

#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// These appear in results, JSON and policies, so they never change.
inline constexpr std::string_view kRace = "race";
inline constexpr std::string_view kUninitialisedRead = "uninitialised_read";
inline constexpr std::string_view kOutOfBounds = "out_of_bounds";
inline constexpr std::string_view kUnmappedPointer = "unmapped_pointer";
inline constexpr std::string_view kStaleOnDevice = "stale_on_device";
inline constexpr std::string_view kNeverCopiedBack = "never_copied_back";
inline constexpr std::string_view kFindingKinds[] = {
    kRace,          kUninitialisedRead, kOutOfBounds, kUnmappedPointer,
    kStaleOnDevice, kNeverCopiedBack};

// It is an error that the policy does not expect.
inline bool Fails(const pb::Finding& finding) {
  return finding.is_error() && !finding.has_expected_because();
}
bool HasErrors(const pb::Judgement& judgement);

// Leaves one of each kind for each line and variable, with the errors first.
// Returns how many more there were than a launch may have.
size_t GroupFindings(std::vector<pb::Finding>& findings);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_FINDINGS_H_
