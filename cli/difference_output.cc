#include "cli/difference_output.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "cli/output.h"
#include "replayer/explain/explanation.h"

namespace omprr::cli {
namespace {

std::string Summary(const pb::Difference& difference) {
  std::string line = absl::StrCat(
      "  ", difference.variable(), ": ",
      Counted(difference.count(), difference.has_type() ? "value" : "byte"),
      difference.count() == 1 ? " differs (" : " differ (",
      absl::StrReplaceAll(KindName(difference.kind()), {{"_", " "}}), ")");
  if (difference.has_max_ulp()) {
    absl::StrAppend(&line, ", by up to ", Grouped(difference.max_ulp()),
                    " ULP, ", difference.max_absolute_error(), " absolute, ",
                    difference.max_relative_error(), " relative");
  } else if (difference.has_max_absolute_error()) {
    absl::StrAppend(&line, ", by up to ", difference.max_absolute_error());
  }
  if (difference.beyond_tolerance() < difference.count()) {
    absl::StrAppend(&line, "; ", Grouped(difference.beyond_tolerance()),
                    " beyond the tolerance");
  }
  return line;
}

}  // namespace

void PrintDifferences(const std::vector<pb::Difference>& differences,
                      std::string_view reference, std::string_view other) {
  std::set<std::string_view> hints;
  for (const pb::Difference& difference : differences) {
    PrintLine(Summary(difference));
    if (difference.has_expected_because())
      PrintLine(absl::StrCat("    expected: ", difference.expected_because()));
    if (difference.beyond_tolerance() == 0 || difference.has_expected_because())
      continue;
    const auto element = [&](int64_t index, const std::string& path) {
      return absl::StrCat(difference.variable(), "[", index, "]", path);
    };
    const std::string first =
        element(difference.first_index(), difference.first_path());
    const std::string worst =
        element(difference.worst_index(), difference.worst_path());
    PrintLine(absl::StrCat(
        "    first: ", difference.has_type() ? first + ", " : "",
        "at byte offset ", difference.first_offset(), ": ", reference, " ",
        difference.recorded(), ", ", other, " ", difference.replayed()));
    if (difference.has_type() && worst != first) {
      PrintLine(absl::StrCat("    worst: ", worst, ": ", reference, " ",
                             difference.worst_recorded(), ", ", other, " ",
                             difference.worst_replayed()));
    }
    if (hints.insert(difference.hint()).second)
      PrintLine(absl::StrCat("    hint: ", difference.hint()));
  }
}

}  // namespace omprr::cli
