#include "replayer/report/wording.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/names.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

std::string Spaced(std::string_view name) {
  return absl::StrReplaceAll(name, {{"_", " "}});
}

std::string Place(const pb::Difference& difference, int64_t index,
                  const std::string& path) {
  return difference.has_type() ? ElementName(difference, index, path)
                               : absl::StrCat("byte ", index);
}

std::string Values(const std::string& place, const std::string& reference,
                   const std::string& here) {
  return absl::StrCat(place, " is ", here, "; the reference has ", reference);
}

std::string Count(const pb::Difference& difference) {
  std::string count =
      Counted(difference.count(), difference.has_type() ? "value" : "byte");
  if (difference.has_beyond_tolerance() &&
      difference.beyond_tolerance() != difference.count()) {
    absl::StrAppend(&count, ", ", Grouped(difference.beyond_tolerance()),
                    " beyond tolerance");
  }
  return count;
}

}  // namespace

std::string StandingName(Standing standing) {
  return absl::StrCat(VerdictName(standing.verdict),
                      standing.expected ? ", as expected" : "",
                      standing.has_errors ? ", with errors" : "");
}

std::string StandingWords(Standing standing) {
  return Spaced(VerdictName(standing.verdict)) +
         (standing.expected ? " (expected)" : "") +
         (standing.has_errors ? ", with errors" : "");
}

std::string AndMore(uint64_t count, std::string_view singular) {
  return "and " + Counted(count, absl::StrCat("more ", singular));
}

std::string KindWords(pb::Difference::Kind kind) {
  return Spaced(KindName(kind));
}

std::string Errors(const pb::Difference& difference) {
  std::string errors;
  if (difference.has_max_ulp()) {
    errors = absl::StrFormat(
        "%s ULP, %.3g absolute, %.3g relative", Grouped(difference.max_ulp()),
        difference.max_absolute_error(), difference.max_relative_error());
    // It adds nothing unless some values are far smaller than others.
    if (const double scaled =
            difference.max_absolute_error() / difference.scale();
        scaled < difference.max_relative_error() / 4)
      absl::StrAppendFormat(&errors, ", %.3g of the largest value", scaled);
  } else if (difference.has_max_absolute_error()) {
    errors = absl::StrCat(difference.max_absolute_error());
  }
  if (difference.non_finite_count() == 0) return errors;
  return absl::StrCat(Grouped(difference.non_finite_count()),
                      " with a NaN or an infinity",
                      errors.empty() ? "" : ", and the rest by up to ", errors);
}

const pb::Difference* WorstDifference(const pb::Judgement& judgement) {
  const auto badness = [](const pb::Difference& difference) {
    return std::tuple(
        difference.beyond_tolerance() > 0, difference.kind(),
        difference.non_finite_count() > 0, difference.other_count() > 0,
        difference.kind() == pb::Difference::GROSS && difference.scale() > 0
            ? difference.max_absolute_error() / difference.scale()
            : difference.max_ulp());
  };
  const auto worst =
      std::ranges::max_element(judgement.differences(), {}, badness);
  return worst == judgement.differences().end() ||
                 worst->kind() == pb::Difference::PADDING
             ? nullptr
             : &*worst;
}

std::string Magnitude(const pb::Difference& difference) {
  if (difference.non_finite_count() > 0) return "NaN or infinity";
  if (difference.is_permutation()) return "reordered";
  if (difference.other_count() > 0 || !difference.has_max_ulp())
    return Counted(difference.count(),
                   difference.has_type() ? "value" : "byte");
  if (difference.kind() != pb::Difference::GROSS || difference.scale() == 0)
    return Grouped(difference.max_ulp()) + " ULP";
  return absl::StrFormat("%.1e of the largest value",
                         difference.max_absolute_error() / difference.scale());
}

std::vector<DifferenceFact> FactsOf(const pb::Difference& difference) {
  std::vector<DifferenceFact> facts = {{"Differing", Count(difference)}};
  if (difference.has_recorded()) {
    facts.push_back(
        {"First", Values(Place(difference, difference.first_index(),
                               difference.first_path()),
                         difference.recorded(), difference.replayed())});
  }
  if (difference.has_worst_recorded()) {
    facts.push_back({"Worst", Values(Place(difference, difference.worst_index(),
                                           difference.worst_path()),
                                     difference.worst_recorded(),
                                     difference.worst_replayed())});
  }
  if (difference.has_first_non_finite_index()) {
    facts.push_back(
        {"First non-finite",
         Place(difference, difference.first_non_finite_index(), "")});
  }
  facts.push_back({"Largest error", Errors(difference)});
  facts.push_back({"Expected because", difference.expected_because()});
  facts.push_back({"Hint", difference.hint()});
  std::erase_if(facts,
                [](const DifferenceFact& fact) { return fact.value.empty(); });
  return facts;
}

}  // namespace omprr
