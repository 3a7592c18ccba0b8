#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "replayer/replay.h"
#include "replayer/report/forms.h"

namespace omprr::cli {
namespace {

absl::StatusOr<int> ExplainCapture(const ExplainArguments& arguments) {
  RETURN_IF_ERROR(CheckReports(
      {arguments.written_policy, arguments.html},
      {arguments.capture, arguments.session.image, arguments.session.policy}));
  Policy policy;
  ReplayOptions options = {.launches = arguments.launches,
                           .run = {.repetitions = arguments.repetitions},
                           .explains = true,
                           .policy_path = arguments.written_policy};
  ASSIGN_OR_RETURN(options.session,
                   ParseSessionOptions(arguments.session, policy));
  options.session.sanitize = arguments.sanitize;
  ASSIGN_OR_RETURN(options.kernels, KernelFilter::Parse(arguments.kernel));
  ASSIGN_OR_RETURN(const auto capture, CaptureReader::Open(arguments.capture));
  const pb::Report report = omprr::Replay(*capture, options);
  PrintReport(Printer::Standard(), report,
              arguments.json ? ReportForm::kJson : ReportForm::kText);
  RETURN_IF_ERROR(WriteReportFiles(report, "", arguments.html));
  return report.exit_status();
}

}  // namespace

int Explain(const ExplainArguments& arguments) {
  const absl::StatusOr<int> status = ExplainCapture(arguments);
  return status.ok() ? *status : Fail(status.status(), kExitBadInput);
}

}  // namespace omprr::cli
