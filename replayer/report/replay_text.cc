#include "replayer/report/replay_text.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/names.h"
#include "replayer/report/wording.h"
#include "runtime/kernel_filter.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

void PrintLaunch(const Printer& out, const pb::Report::Row& row) {
  const pb::Report::Outcome& outcome = row.outcomes(0);
  out.Line(LaunchHeading(row));
  PrintExplanation(out, outcome.judgement(), "recorded", "replayed");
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
  for (const pb::Report::Row& row : report.launches()) PrintLaunch(out, row);
  for (const std::string& difference : report.differences_in_setup()) {
    out.Line("note: " + difference);
  }
  out.Line(ReplaySummary(report));
}

}  // namespace omprr
