#include "replayer/report/judgement_text.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

void PrintValues(const Printer& out, const pb::Difference& difference,
                 std::string_view reference, std::string_view other) {
  const std::string first = ElementName(difference, difference.first_index(),
                                        difference.first_path());
  const std::string worst = ElementName(difference, difference.worst_index(),
                                        difference.worst_path());
  out.Line(absl::StrCat(
      "    first: ", difference.has_type() ? first + ", " : "",
      "at byte offset ", difference.first_offset(), ": ", reference, " ",
      difference.recorded(), ", ", other, " ", difference.replayed()));
  if (difference.has_type() && worst != first) {
    out.Line(absl::StrCat("    worst: ", worst, ": ", reference, " ",
                          difference.worst_recorded(), ", ", other, " ",
                          difference.worst_replayed()));
  }
}

}  // namespace

std::string DifferenceSummary(const pb::Difference& difference) {
  std::string line = absl::StrCat(
      difference.variable(), ": ",
      Counted(difference.count(), difference.has_type() ? "value" : "byte"),
      difference.count() == 1 ? " differs (" : " differ (",
      difference.is_permutation() ? "the same values in another order"
                                  : KindWords(difference.kind()),
      ")");
  if (const std::string errors = Errors(difference);
      !errors.empty() && !difference.is_permutation())
    absl::StrAppend(&line,
                    difference.non_finite_count() > 0 ? ": " : ", by up to ",
                    errors);
  if (difference.beyond_tolerance() < difference.count()) {
    absl::StrAppend(&line, "; ", Grouped(difference.beyond_tolerance()),
                    " beyond the tolerance");
  }
  return line;
}

void PrintDifferences(const Printer& out, const pb::Judgement& judgement,
                      std::string_view reference, std::string_view other) {
  const Excerpt<pb::Difference> differences = ExcerptOfDifferences(judgement);
  std::set<std::string_view> hints;
  for (const pb::Difference* difference : differences.shown) {
    out.Line("  " + DifferenceSummary(*difference));
    if (difference->has_expected_because()) {
      out.Line("    expected: " + difference->expected_because());
    }
    if (!IsFailing(*difference)) continue;
    PrintValues(out, *difference, reference, other);
    if (hints.insert(difference->hint()).second) {
      out.Line("    hint: " + difference->hint());
    }
  }
  if (differences.left_out > 0) {
    out.Line("  " + AndMore(differences.left_out, "variable"));
  }
}

void PrintFinding(const Printer& out, const pb::Finding& finding) {
  out.Line("  " + FindingLine(finding));
  if (!finding.has_expected_because())
    out.Line("    remedy: " + finding.remedy());
}

void PrintNotes(const Printer& out,
                const google::protobuf::RepeatedPtrField<std::string>& notes,
                std::string_view indent) {
  const Excerpt<std::string> excerpt = ExcerptOfNotes(notes);
  for (const std::string* note : excerpt.shown) {
    out.Line(absl::StrCat(indent, "note: ", *note));
  }
  if (excerpt.left_out > 0) {
    out.Line(absl::StrCat(indent, AndMore(excerpt.left_out, "note")));
  }
}

void PrintExplanation(const Printer& out, const pb::Judgement& judgement,
                      std::string_view reference, std::string_view other) {
  if (!judgement.reason().empty()) out.Line("  " + judgement.reason());
  PrintDifferences(out, judgement, reference, other);
  for (const pb::Finding& finding : judgement.findings())
    PrintFinding(out, finding);
  PrintNotes(out, judgement.notes(), "  ");
}

}  // namespace omprr
