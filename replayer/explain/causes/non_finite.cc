#include "replayer/explain/causes/non_finite.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "replayer/explain/causes/cause_text.h"

namespace omprr {
namespace {

constexpr size_t kMostTrials = 6;

}  // namespace

void FindFirstNonFinite(Side& side, pb::Explanation& explanation) {
  Experiment watched = side.Idle();
  std::ranges::fill(watched.trace.modes, kModeWatch);
  const Observation seen = side.Run(watched);
  const std::vector<TraceRow>& rows = seen.trace.rows;
  std::vector<int> makers;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].non_finite.order != 0) makers.push_back(i);
  }
  if (makers.empty()) {
    if (seen.is_clean())
      explanation.add_notes(absl::StrCat(
          "no operation on ", side.name(),
          " makes a NaN or an infinity, so the kernel only passes one on"));
    return;
  }
  std::ranges::sort(makers, {},
                    [&](int site) { return rows[site].non_finite.order; });
  makers.resize(std::min(makers.size(), kMostTrials));
  // An infinity that is only divided by does no harm.
  const auto guilty = std::ranges::find_if(makers, [&](int site) {
    Experiment repaired = side.Idle();
    repaired.trace.modes[site] = kModeRepair;
    const Observation observation = side.Run(repaired);
    return observation.is_clean() &&
           observation.attempt.run->non_finite_values() <
               seen.attempt.run->non_finite_values();
  });
  const int index = guilty == makers.end() ? makers[0] : *guilty;
  const pb::Site& site = side.listing().sites(index);
  pb::Cause cause =
      CauseAt(pb::Cause::NON_FINITE, site,
              absl::StrCat(site.operation(),
                           " is the first to make a NaN or an infinity on ",
                           side.name()));
  AddExample(site, rows[index].non_finite, rows[index].non_finite.own,
             side.name(), cause);
  cause.set_confirmed(guilty != makers.end());
  AddCause(std::move(cause), explanation);
}

}  // namespace omprr
