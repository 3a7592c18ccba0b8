#include "replayer/report/replay_text.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/names.h"
#include "replayer/report/wording.h"
#include "runtime/kernel_filter.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

// `firsts` has the findings that no earlier launch had.
void PrintLaunch(const Printer& out, const pb::Report::Row& row,
                 const std::set<const pb::Finding*>& firsts) {
  const pb::Report::Outcome& outcome = row.outcomes(0);
  out.Line(LaunchHeading(row));
  pb::Judgement judgement = outcome.judgement();
  judgement.clear_findings();
  for (const pb::Finding& finding : outcome.judgement().findings()) {
    if (firsts.contains(&finding)) *judgement.add_findings() = finding;
  }
  PrintExplanation(out, judgement, "recorded", "replayed");
  if (const int again =
          outcome.judgement().findings_size() - judgement.findings_size();
      again > 0)
    out.Line(absl::StrCat("  ", Counted(again, "finding"),
                          " as in an earlier launch"));
  if (outcome.guessed_pointers() > 0) {
    out.Line(absl::StrCat("  note: moved ",
                          Counted(outcome.guessed_pointers(), "word"),
                          " on a guess, for looking like a pointer"));
  }
}

}  // namespace

std::string LaunchHeading(const pb::Report::Row& row) {
  const pb::Report::Outcome& outcome = row.outcomes(0);
  return absl::StrCat(
      "launch ", row.index(), "  ", KernelTitle(row.kernel()), "  ",
      SourceLocation(row.kernel()), "  ",
      row.has_label() ? absl::StrCat("[", row.label(), "]  ") : "",
      StandingName(Standing::Of(outcome.judgement())),
      outcome.device().simulated() ? " (simulated)" : "");
}

std::string ReplaySummary(const pb::Report& report) {
  std::map<pb::Verdict, uint64_t> verdicts;
  std::set<std::string> devices;
  uint64_t relocated = 0;
  for (const pb::Report::Row& row : report.launches()) {
    const pb::Report::Outcome& outcome = row.outcomes(0);
    ++verdicts[outcome.judgement().verdict()];
    devices.insert(DeviceLabel(outcome.device()));
    relocated += outcome.moved_allocations() > 0;
  }
  std::vector<std::string> parts;
  parts.reserve(verdicts.size());
  for (const auto& [verdict, count] : verdicts) {
    parts.push_back(absl::StrCat(Grouped(count), " ", VerdictName(verdict)));
  }
  const uint64_t fallbacks = report.host_fallbacks();
  return absl::StrCat(
      "verified ", Grouped(report.verified()), " of ",
      Counted(report.total(), "launch", "launches"), " on ",
      absl::StrJoin(devices, ", "), ": ", absl::StrJoin(parts, ", "),
      relocated > 0 ? absl::StrCat("; ", Grouped(relocated), " relocated") : "",
      fallbacks > 0 ? absl::StrCat("; ", Grouped(fallbacks),
                                   " had fallen back to the host")
                    : "",
      report.recorded_on_simulator() ? "; the recording was simulated" : "");
}

void PrintReplayText(const Printer& out, const pb::Report& report) {
  if (report.launches().empty()) return;
  for (const std::string& headline : report.headlines()) out.Line(headline);
  std::set<const pb::Finding*> firsts;
  for (const ListedFinding& listed : ListFindings(report))
    firsts.insert(listed.finding);
  for (const pb::Report::Row& row : report.launches())
    PrintLaunch(out, row, firsts);
  PrintReplayEnding(out, report);
}

void PrintReplayEnding(const Printer& out, const pb::Report& report) {
  for (const std::string& difference : report.differences_in_setup())
    out.Line("note: " + difference);
  for (const std::string& remark : report.remarks())
    out.Line("note: " + remark);
  out.Line(ReplaySummary(report));
  if (const std::string found = FindingsSummary(report); !found.empty())
    out.Line(found);
}

}  // namespace omprr
