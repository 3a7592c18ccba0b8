#include <algorithm>
#include <cstdio>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/difference_output.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "replayer/explain/explanation.h"
#include "replayer/tools/tune.h"

namespace omprr::cli {
namespace {

absl::StatusOr<TuneOptions> ParseOptions(const TuneArguments& arguments,
                                         Policy& policy) {
  TuneOptions options = {.launch = arguments.launch,
                         .warmup = arguments.warmup,
                         .repetitions = arguments.repetitions};
  ASSIGN_OR_RETURN(options.session,
                   ParseSessionOptions(arguments.session, policy));
  if (!arguments.teams.empty()) {
    ASSIGN_OR_RETURN(
        options.teams,
        WithContext("--num-teams", ParseClauseValues(arguments.teams)));
  }
  if (!arguments.threads.empty()) {
    ASSIGN_OR_RETURN(
        options.threads,
        WithContext("--num-threads", ParseClauseValues(arguments.threads)));
  }
  return options;
}

template <typename Number>
std::string Text(const std::optional<Number>& number, std::string_view absent) {
  return number.has_value() ? absl::StrCat(*number) : std::string(absent);
}

std::string Name(const Configuration& configuration) {
  return configuration.is_as_recorded() ? "as recorded"
                                        : configuration.Clauses();
}

std::string Outcome(const Measurement& measurement) {
  const Judgement& judgement = measurement.judgement;
  return absl::StrCat(VerdictName(judgement.verdict),
                      judgement.expected ? ", as expected" : "",
                      measurement.no_effect.has_value()
                          ? absl::StrCat("; ", *measurement.no_effect)
                          : "");
}

void PrintTable(const TuneReport& report) {
  const bool is_timed = !report.device.simulated();
  Table table(
      is_timed
          ? std::vector<std::string>{">rank", "clauses", ">launched", ">median",
                                     ">quartiles", ">speedup", "verdict"}
          : std::vector<std::string>{"clauses", ">launched", "verdict"});
  for (const Measurement& measurement : report.measurements) {
    const auto& geometry = measurement.geometry;
    const auto& timing = measurement.timing;
    const std::string name = Name(measurement.configuration);
    const std::string launched =
        geometry ? absl::StrCat(geometry->blocks(), " x ", geometry->threads())
                 : "-";
    if (!is_timed) {
      table.AddRow({name, launched, Outcome(measurement)});
      continue;
    }
    table.AddRow({Text(measurement.rank, "-"), name, launched,
                  timing ? Elapsed(timing->median) : "-",
                  timing ? absl::StrCat(Elapsed(timing->lower_quartile), " to ",
                                        Elapsed(timing->upper_quartile))
                         : "-",
                  measurement.speedup
                      ? absl::StrFormat("%.2f", *measurement.speedup)
                      : "-",
                  Outcome(measurement)});
  }
  table.Print();
}

// Explains the first of each kind, as the rest tend to have the same cause.
void PrintProblems(const TuneReport& report) {
  std::set<pb::Verdict> explained = {pb::IDENTICAL, pb::WITHIN_TOLERANCE};
  for (const Measurement& measurement : report.measurements) {
    const Judgement& judgement = measurement.judgement;
    if (!explained.insert(judgement.verdict).second) continue;
    PrintLine(absl::StrCat(
        Name(measurement.configuration), " is ", VerdictName(judgement.verdict),
        judgement.reason.empty() ? ":" : ": ", judgement.reason));
    PrintDifferences(judgement.differences, "recorded", "replayed");
  }
}

std::string Advice(const TuneReport& report) {
  const Measurement* best = report.Recommended();
  if (report.device.simulated()) {
    return "no recommendation: a simulator's times say nothing about hardware";
  }
  if (best == nullptr)
    return "no recommendation: no configuration was verified";
  if (!best->configuration.is_as_recorded())
    return absl::StrCat("recommended: ", best->configuration.Clauses());
  return report.measurements.size() > 1 && report.measurements[1].rank
             ? "recommended: no change, as nothing else was clearly faster"
             : "recommended: no change, as nothing else could be ranked";
}

void PrintReport(const CaptureReader& capture, const TuneReport& report) {
  const pb::Launch& launch = report.entry->launch;
  PrintLine(absl::StrCat(
      NameLaunch(launch.index(), capture.kernels()[launch.kernel_id()]), " on ",
      DeviceLabel(report.device), ": ", Counted(report.repetitions, "run"),
      " of each",
      report.warmup > 0 ? absl::StrCat(", after ", report.warmup, " to warm up")
                        : ""));
  PrintTable(report);
  PrintProblems(report);
  for (const std::string& note : report.notes)
    PrintLine(absl::StrCat("note: ", note));
  PrintLine(Advice(report));
}

// Every cell is a number or a word of omprr's own, so none needs quoting.
void PrintCsv(const TuneReport& report) {
  PrintLine(
      "rank,num_teams,thread_limit,blocks,threads,verdict,expected,had_effect,"
      "median_seconds,lower_quartile_seconds,upper_quartile_seconds,"
      "min_seconds,max_seconds,speedup,recommended,simulated");
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  for (const Measurement& measurement : report.measurements) {
    const auto& geometry = measurement.geometry;
    const auto seconds = [&](uint64_t Timing::* part) {
      return measurement.timing
                 ? absl::StrFormat("%.9f", (*measurement.timing).*part / 1e9)
                 : "";
    };
    const std::vector<std::string> cells = {
        Text(measurement.rank, ""),
        Text(measurement.configuration.teams, ""),
        Text(measurement.configuration.threads, ""),
        geometry ? absl::StrCat(geometry->blocks()) : "",
        geometry ? absl::StrCat(geometry->threads()) : "",
        std::string(VerdictName(measurement.judgement.verdict)),
        truth(measurement.judgement.expected),
        geometry ? truth(!measurement.no_effect.has_value()) : "",
        seconds(&Timing::median),
        seconds(&Timing::lower_quartile),
        seconds(&Timing::upper_quartile),
        seconds(&Timing::least),
        seconds(&Timing::most),
        Text(measurement.speedup, ""),
        truth(measurement.recommended),
        truth(report.device.simulated())};
    PrintLine(absl::StrJoin(cells, ","));
  }
  std::ranges::for_each(report.notes, PrintMessage);
}

}  // namespace

int Tune(const TuneArguments& arguments) {
  Policy policy;
  const absl::StatusOr<TuneOptions> options = ParseOptions(arguments, policy);
  if (!options.ok()) return Fail(options.status(), kExitBadInput);
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;

  const absl::StatusOr<TuneReport> report = omprr::Tune(capture, *options);
  if (!report.ok()) {
    if (arguments.json) PrintTuneJson(capture, {}, report.status());
    return Fail(report.status(), ExitStatusOf(report.status(), capture));
  }
  if (arguments.json) {
    PrintTuneJson(capture, *report, capture.damage());
  } else if (arguments.csv) {
    PrintCsv(*report);
  } else {
    PrintReport(capture, *report);
  }
  std::ranges::for_each(policy.UnusedRules(), PrintMessage);
  std::vector<const Judgement*> judgements;
  for (const Measurement& measurement : report->measurements)
    judgements.push_back(&measurement.judgement);
  return ReportDamage(capture, ExitStatusOf(judgements));
}

}  // namespace omprr::cli
