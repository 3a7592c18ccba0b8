#include "replayer/report/wording.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/names.h"

namespace omprr {
namespace {

std::string Spaced(std::string_view name) {
  return absl::StrReplaceAll(name, {{"_", " "}});
}

std::string Place(const pb::Difference& difference, int64_t index,
                  const std::string& path) {
  return difference.has_type()
             ? absl::StrCat(difference.variable(), "[", index, "]", path)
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

std::string Errors(const pb::Difference& difference) {
  std::vector<std::string> errors;
  if (difference.has_max_ulp()) {
    errors.push_back(Grouped(difference.max_ulp()) + " ULP");
  }
  if (difference.has_max_absolute_error()) {
    errors.push_back(
        absl::StrFormat("%.3g absolute", difference.max_absolute_error()));
  }
  if (difference.has_max_relative_error()) {
    errors.push_back(
        absl::StrFormat("%.3g relative", difference.max_relative_error()));
  }
  return absl::StrJoin(errors, ", ");
}

}  // namespace

std::string StandingName(Standing standing) {
  return absl::StrCat(VerdictName(standing.verdict),
                      standing.expected ? ", as expected" : "");
}

std::string StandingWords(Standing standing) {
  return Spaced(VerdictName(standing.verdict)) +
         (standing.expected ? " (expected)" : "");
}

std::string AndMore(uint64_t count, std::string_view singular) {
  return "and " + Counted(count, absl::StrCat("more ", singular));
}

std::string KindWords(pb::Difference::Kind kind) {
  return Spaced(KindName(kind));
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
