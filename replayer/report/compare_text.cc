#include "replayer/report/compare_text.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/kernel_summary.h"
#include "replayer/report/names.h"
#include "replayer/report/text_table.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"
#include "runtime/kernel_filter.h"

namespace omprr {
namespace {

Colour ColourOf(const pb::Judgement& judgement) {
  if (Passes(judgement)) return Colour::kGreen;
  return Diverges(judgement) || HasErrors(judgement) ? Colour::kRed
                                                     : Colour::kYellow;
}

void PrintMatrix(const Printer& out, const pb::Report& report,
                 const std::vector<KernelSummary>& kernels) {
  std::vector<std::string> headings = {"kernel", "source"};
  for (const pb::Report::Column& column : report.columns()) {
    headings.push_back(column.title());
  }
  TextTable table(out, headings);
  for (const KernelSummary& kernel : kernels) {
    std::vector<std::string> cells = {KernelTitle(kernel.first->kernel()),
                                      SourceLocation(kernel.first->kernel())};
    std::vector<Colour> colours(cells.size());
    for (int column = 0; column < report.columns_size(); ++column) {
      const KernelSummary::Cell& cell = kernel.cells[column];
      const pb::Judgement& worst = JudgementAt(*cell.worst, column);
      const Standing standing = Standing::Of(worst);
      cells.push_back(absl::StrCat(StandingName(standing), " ",
                                   Grouped(cell.groups.at(standing).launches),
                                   "/", Grouped(kernel.launches)));
      colours.push_back(ColourOf(worst));
    }
    table.AddRow(cells, colours);
  }
  table.Print();
}

// Only the first of each group, since later launches mostly repeat it.
void PrintMismatches(const Printer& out, const pb::Report& report,
                     const std::vector<KernelSummary>& kernels) {
  // By launch and column.
  std::map<std::pair<uint64_t, int>, const pb::Report::Row*> mismatches;
  for (const KernelSummary& kernel : kernels) {
    for (int column = 0; column < report.columns_size(); ++column) {
      for (const auto& [standing, group] : kernel.cells[column].groups) {
        if (standing.verdict == pb::IDENTICAL && !standing.has_errors) continue;
        mismatches[{group.first->index(), column}] = group.first;
      }
    }
  }
  for (const ListedFinding& listed : ListFindings(report)) {
    for (int column = 0; column < listed.row->outcomes_size(); ++column) {
      if (!JudgementAt(*listed.row, column).findings().empty())
        mismatches[{listed.row->index(), column}] = listed.row;
    }
  }
  for (const auto& [place, row] : mismatches) {
    const auto [index, column] = place;
    const pb::Judgement& judgement = JudgementAt(*row, column);
    out.Line("");
    out.Line(absl::StrCat(NameLaunch(index, row->kernel()), " on ",
                          report.columns(column).title(), ": ",
                          StandingName(Standing::Of(judgement))));
    PrintExplanation(out, judgement, "reference", "here");
  }
}

std::string VerifiedOn(const pb::Report& report, const std::string& devices) {
  return absl::StrCat("verified ", Grouped(report.verified()), " of ",
                      Counted(report.total(), "launch", "launches"), " on ",
                      devices);
}

}  // namespace

void PrintCompareText(const Printer& out, const pb::Report& report) {
  for (const std::string& headline : report.headlines()) out.Line(headline);
  out.Line(absl::StrCat("reference: ", report.reference().files(0), ", on ",
                        report.reference().title()));
  if (!report.columns().empty()) {
    const std::vector<KernelSummary> kernels = SummariseKernels(report);
    out.Line("");
    PrintMatrix(out, report, kernels);
    PrintMismatches(out, report, kernels);
  }
  out.Line("");
  out.Line(VerifiedOn(report, Counted(report.columns_size(), "device")));
  if (const std::string found = FindingsSummary(report); !found.empty())
    out.Line(found);
}

}  // namespace omprr
