#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "replayer/report/forms.h"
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

ReportForm FormOf(const TuneArguments& arguments) {
  if (arguments.json) return ReportForm::kJson;
  return arguments.csv ? ReportForm::kCsv : ReportForm::kText;
}

}  // namespace

int Tune(const TuneArguments& arguments) {
  Policy policy;
  const absl::StatusOr<TuneOptions> options = ParseOptions(arguments, policy);
  if (!options.ok()) return Fail(options.status(), kExitBadInput);
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  const pb::Report report = omprr::Tune(**opened, *options);
  PrintReport(Printer::Standard(), report, FormOf(arguments));
  return report.exit_status();
}

}  // namespace omprr::cli
