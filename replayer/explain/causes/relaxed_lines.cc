#include "replayer/explain/causes/relaxed_lines.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "replayer/explain/causes/cause_text.h"
#include "replayer/explain/causes/fewest.h"
#include "replayer/explain/rig.h"

namespace omprr {
namespace {

// Each one compiles the kernel again.
constexpr int kMostTests = 48;

// A line, on each side where it is relaxed.
using Suspect = std::array<const pb::Listing::Line*, 2>;

std::vector<Suspect> FindSuspects(const Bench& bench,
                                  const std::vector<Pair>& lines) {
  std::map<int, int> moved;
  for (const Pair& pair : lines) {
    if (pair.is_whole()) moved[pair.first] = pair.second;
  }
  std::map<std::pair<std::string, uint32_t>, Suspect> by_place;
  for (const int side : {0, 1}) {
    const pb::Listing& listing = bench.side(side).listing();
    for (int i = 0; i < listing.lines_size(); ++i) {
      const pb::Listing::Line& line = listing.lines(i);
      const pb::SourceLine& place =
          side == 0 && moved.contains(i)
              ? bench.side(1).listing().lines(moved[i]).place()
              : line.place();
      if (line.may_contract() || line.has_fast_math())
        by_place[{place.file(), place.line()}][side] = &line;
    }
  }
  std::vector<Suspect> suspects;
  suspects.reserve(by_place.size());
  for (const auto& [place, suspect] : by_place) suspects.push_back(suspect);
  return suspects;
}

pb::Cause CauseOf(const Suspect& suspect) {
  const pb::Listing::Line& line = *suspect[suspect[1] != nullptr];
  if (std::ranges::any_of(suspect, [](const pb::Listing::Line* one) {
        return one != nullptr && one->has_fast_math();
      }))
    return CauseAt(
        pb::Cause::FAST_MATH, line,
        "fast maths lets the compiler rewrite this line's arithmetic");
  pb::Cause cause = CauseAt(pb::Cause::CONTRACTION, line,
                            "-ffp-contract=fast lets the compiler fuse a "
                            "multiplication with an addition here");
  cause.set_operation("a*b+c");
  return cause;
}

// Compiles the kernel with only some lines strict, and only some sites traced.
class Search {
 public:
  Search(Bench& bench, Treatment treatment, const std::vector<Pair>& lines,
         pb::Explanation& explanation)
      : bench_(bench),
        treatment_(std::move(treatment)),
        suspects_(FindSuspects(bench, lines)),
        explanation_(explanation) {}

  bool Find() {
    if (AgreeIfStrict({})) return false;
    if (suspects_.empty() || !AgreeIfStrict(Indexes(suspects_.size()))) {
      if (!FindCombinedOperations()) return false;
      if (suspects_.empty() || AgreeIfStrict({})) return true;
    }
    const Fewest fewest = FindFewest(
        suspects_.size(), kMostTests,
        [&](const std::vector<int>& strict) { return AgreeIfStrict(strict); });
    for (const int index : fewest.items) Add(CauseOf(suspects_[index]), fewest);
    if (!fewest.is_minimal)
      explanation_.add_notes(
          "the lines named for fast maths or contraction are enough together, "
          "but some may not be needed");
    return true;
  }

 private:
  static std::vector<int> Indexes(size_t count) {
    std::vector<int> indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    return indexes;
  }

  bool AgreeIfStrict(const std::vector<int>& strict) {
    auto& relaxed = treatment_.relaxed.emplace();
    for (size_t i = 0; i < suspects_.size(); ++i) {
      for (const int side : {0, 1}) {
        if (suspects_[i][side] != nullptr && std::ranges::count(strict, i) == 0)
          relaxed[side].push_back(suspects_[i][side]->place());
      }
    }
    const Bench::Outcome outcome = bench_.Run(treatment_);
    return SameValues(outcome[0].attempt, outcome[1].attempt);
  }

  // Even without leave, Clang makes 1/sqrtf(x) one approximate instruction.
  // The sites that are found stay traced.
  bool FindCombinedOperations() {
    std::vector<int> pairs = Indexes(bench_.size());
    std::erase_if(pairs, [&](int pair) {
      return treatment_.modes[pair] != 0 ||
             bench_.site(pair).kind() != pb::Site::APPROXIMABLE;
    });
    const auto trace = [&](const std::vector<int>& traced) {
      for (const int pair : pairs) treatment_.modes[pair] = 0;
      for (const int index : traced)
        treatment_.modes[pairs[index]] = kModeStrict;
    };
    const auto agree_if_traced = [&](const std::vector<int>& traced) {
      trace(traced);
      return AgreeIfStrict(Indexes(suspects_.size()));
    };
    if (pairs.empty() || !agree_if_traced(Indexes(pairs.size()))) return false;
    const Fewest fewest = FindFewest(pairs.size(), kMostTests, agree_if_traced);
    trace(fewest.items);
    for (const int index : fewest.items) {
      const pb::Site& site = bench_.site(pairs[index]);
      Add(CauseAt(
              pb::Cause::APPROXIMATE_INSTRUCTION, site,
              absl::StrCat("the compiler combines ", site.operation(),
                           " with another operation, as it turns 1/sqrtf(x) "
                           "into one approximate instruction")),
          fewest);
    }
    return true;
  }

  void Add(pb::Cause cause, const Fewest& fewest) {
    cause.set_confirmed(fewest.is_minimal);
    AddCause(std::move(cause), explanation_);
  }

  Bench& bench_;
  Treatment treatment_;
  const std::vector<Suspect> suspects_;
  pb::Explanation& explanation_;
};

}  // namespace

bool FindRelaxedLines(Bench& bench, Treatment treatment,
                      const std::vector<Pair>& lines,
                      pb::Explanation& explanation) {
  return Search(bench, std::move(treatment), lines, explanation).Find();
}

}  // namespace omprr
