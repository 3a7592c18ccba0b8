#include "replayer/report/tune_text.h"

#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/names.h"
#include "replayer/report/text_table.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Outcome = pb::Report::Outcome;
using Row = pb::Report::Row;

template <typename Number>
std::string NumberIf(bool is_present, Number number) {
  return is_present ? absl::StrCat(number) : "";
}

const pb::Device& DeviceOf(const Row& row) { return row.outcomes(0).device(); }

bool IsAsRecorded(const pb::Report::Configuration& tried) {
  return !tried.has_teams() && !tried.has_threads();
}

std::string Name(const pb::Report::Configuration& tried) {
  return IsAsRecorded(tried) ? "as recorded" : tried.clauses();
}

std::vector<std::string> TableCells(const Outcome& outcome, bool is_timed) {
  const pb::Report::Configuration& tried = outcome.configuration();
  const pb::Report::Timing& timing = tried.timing();
  const std::string launched =
      outcome.has_geometry() ? absl::StrCat(outcome.geometry().blocks(), " x ",
                                            outcome.geometry().threads())
                             : "-";
  std::string verdict = StandingName(Standing::Of(outcome.judgement()));
  if (tried.has_no_effect()) absl::StrAppend(&verdict, "; ", tried.no_effect());
  if (!is_timed) return {Name(tried), launched, verdict};
  return {tried.has_rank() ? absl::StrCat(tried.rank()) : "-",
          Name(tried),
          launched,
          tried.has_timing() ? Elapsed(timing.median()) : "-",
          tried.has_timing()
              ? absl::StrCat(Elapsed(timing.lower_quartile()), " to ",
                             Elapsed(timing.upper_quartile()))
              : "-",
          tried.has_speedup() ? absl::StrFormat("%.2f", tried.speedup()) : "-",
          verdict};
}

void PrintTable(const Printer& out, const Row& row) {
  const bool is_timed = !DeviceOf(row).simulated();
  TextTable table(
      out,
      is_timed
          ? std::vector<std::string>{">rank", "clauses", ">launched", ">median",
                                     ">quartiles", ">speedup", "verdict"}
          : std::vector<std::string>{"clauses", ">launched", "verdict"});
  for (const Outcome& outcome : row.outcomes()) {
    table.AddRow(TableCells(outcome, is_timed));
  }
  table.Print();
}

// Explains the first of each kind, as the rest tend to have the same cause.
void PrintProblems(const Printer& out, const Row& row) {
  std::set<pb::Verdict> explained;
  for (const Outcome& outcome : row.outcomes()) {
    const pb::Judgement& judgement = outcome.judgement();
    if (IsVerified(judgement) || !explained.insert(judgement.verdict()).second)
      continue;
    out.Line(absl::StrCat(
        Name(outcome.configuration()), " is ", VerdictName(judgement.verdict()),
        judgement.reason().empty() ? ":" : ": ", judgement.reason()));
    PrintDifferences(out, judgement, "recorded", "replayed");
  }
}

std::string Advice(const Row& row) {
  if (DeviceOf(row).simulated()) {
    return "no recommendation: a simulator's times say nothing about hardware";
  }
  const pb::Report::Configuration* best = RecommendedConfiguration(row);
  if (best == nullptr)
    return "no recommendation: no configuration was verified";
  if (!IsAsRecorded(*best)) return "recommended: " + best->clauses();
  return row.outcomes_size() > 1 && row.outcomes(1).configuration().has_rank()
             ? "recommended: no change, as nothing else was clearly faster"
             : "recommended: no change, as nothing else could be ranked";
}

// Every cell is a number or a word of omprr's own, so none needs quoting.
std::vector<std::string> CsvCells(const Outcome& outcome, bool is_simulated) {
  const pb::Report::Configuration& tried = outcome.configuration();
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  const auto seconds = [&](uint64_t nanoseconds) {
    return tried.has_timing() ? absl::StrFormat("%.9f", nanoseconds / 1e9) : "";
  };
  return {NumberIf(tried.has_rank(), tried.rank()),
          NumberIf(tried.has_teams(), tried.teams()),
          NumberIf(tried.has_threads(), tried.threads()),
          NumberIf(outcome.has_geometry(), outcome.geometry().blocks()),
          NumberIf(outcome.has_geometry(), outcome.geometry().threads()),
          std::string(VerdictName(outcome.judgement().verdict())),
          truth(outcome.judgement().expected()),
          outcome.has_geometry() ? truth(!tried.has_no_effect()) : "",
          seconds(tried.timing().median()),
          seconds(tried.timing().lower_quartile()),
          seconds(tried.timing().upper_quartile()),
          seconds(tried.timing().least()),
          seconds(tried.timing().most()),
          NumberIf(tried.has_speedup(), tried.speedup()),
          truth(tried.recommended()),
          truth(is_simulated)};
}

}  // namespace

void PrintTuneText(const Printer& out, const pb::Report& report) {
  for (const Row& row : report.launches()) {
    out.Line(absl::StrCat(
        NameLaunch(row.index(), row.kernel()), " on ",
        DeviceLabel(DeviceOf(row)), ": ", Counted(row.repetitions(), "run"),
        " of each",
        row.warmup() > 0 ? absl::StrCat(", after ", row.warmup(), " to warm up")
                         : ""));
    PrintTable(out, row);
    PrintProblems(out, row);
    PrintNotes(out, row.notes(), "");
    out.Line(Advice(row));
  }
}

void PrintTuneCsv(const Printer& out, const pb::Report& report) {
  for (const Row& row : report.launches()) {
    out.Line(
        "rank,num_teams,thread_limit,blocks,threads,verdict,expected,had_"
        "effect,"
        "median_seconds,lower_quartile_seconds,upper_quartile_seconds,"
        "min_seconds,max_seconds,speedup,recommended,simulated");
    for (const Outcome& outcome : row.outcomes()) {
      out.Line(
          absl::StrJoin(CsvCells(outcome, DeviceOf(row).simulated()), ","));
    }
    const Excerpt<std::string> notes = ExcerptOfNotes(row.notes());
    for (const std::string* note : notes.shown) out.Message(*note);
    if (notes.left_out > 0) out.Message(AndMore(notes.left_out, "note"));
  }
}

const pb::Report::Configuration* RecommendedConfiguration(const Row& row) {
  for (const Outcome& outcome : row.outcomes()) {
    if (outcome.configuration().recommended()) return &outcome.configuration();
  }
  return nullptr;
}

}  // namespace omprr
