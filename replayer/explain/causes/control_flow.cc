#include "replayer/explain/causes/control_flow.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/explain/causes/cause_text.h"

namespace omprr {
namespace {

bool Parts(const Bench& bench, const Bench::Outcome& outcome, int pair) {
  const TraceRow& a = bench.Row(outcome, 0, pair);
  const TraceRow& b = bench.Row(outcome, 1, pair);
  return a.count > 0 && b.count > 0 &&
         (a.count != b.count || a.terms != b.terms);
}

// One that both sides reach equally often is not itself under a branch that
// parted. Next comes a loop's test, which ends the loop equally often.
auto Lateness(const Bench& bench, const Bench::Outcome& outcome, int pair) {
  const TraceRow& a = bench.Row(outcome, 0, pair);
  const TraceRow& b = bench.Row(outcome, 1, pair);
  const bool ends_loop =
      (a.terms == b.terms && a.terms > 0) ||
      (a.count - a.terms == b.count - b.terms && a.count > a.terms);
  return std::tuple(a.count != b.count, !ends_loop, a.first.order);
}

}  // namespace

void FindFirstBranch(Bench& bench, const Bench::Outcome& survey,
                     const Treatment& treatment, bool agrees,
                     pb::Explanation& explanation) {
  std::vector<int> parted;
  for (int pair = 0; pair < bench.size(); ++pair) {
    if (bench.site(pair).kind() == pb::Site::COMPARISON &&
        Parts(bench, survey, pair))
      parted.push_back(pair);
  }
  if (agrees && !parted.empty()) {
    // What still parts is harmless, as is the test in a search for a maximum.
    Treatment counted = treatment;
    for (const int pair : parted) counted.modes[pair] = kModeSum;
    const Bench::Outcome treated = bench.Run(counted);
    std::erase_if(parted, [&](int pair) {
      return !IsClean(treated) || Parts(bench, treated, pair);
    });
  }
  if (parted.empty() || explanation.has_first_branch()) return;
  const int first = std::ranges::min(
      parted, {}, [&](int pair) { return Lateness(bench, survey, pair); });
  const auto counts = [&](int side) {
    const TraceRow& row = bench.Row(survey, side, first);
    return absl::StrCat(Grouped(row.terms), " of ", Counted(row.count, "time"),
                        " on ", bench.side(side).name());
  };
  *explanation.mutable_first_branch() =
      CauseAt(pb::Cause::UNKNOWN, bench.site(first),
              absl::StrCat(bench.site(first).operation(), " is true ",
                           counts(0), ", and ", counts(1)));
}

}  // namespace omprr
