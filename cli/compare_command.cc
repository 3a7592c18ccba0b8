#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/compare/compare.h"
#include "replayer/compare/runs/runs.h"
#include "replayer/report/forms.h"
#include "runtime/backends.h"

namespace omprr::cli {
namespace {

absl::StatusOr<CompareOptions> ParseOptions(const CompareArguments& arguments) {
  CompareOptions options = {.require_hardware = arguments.require_hardware};
  const std::string required = absl::AsciiStrToLower(arguments.required);
  for (const std::string_view name :
       absl::StrSplit(required, ',', absl::SkipWhitespace())) {
    const BackendTraits* backend =
        FindBackend(absl::StripAsciiWhitespace(name));
    if (backend == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--require: unknown backend '", name, "'; use ", BackendChoices()));
    }
    options.required_backends.emplace_back(backend->name);
  }
  if (!arguments.policy.empty()) {
    ASSIGN_OR_RETURN(options.policy, Policy::Load(arguments.policy));
  }
  std::vector<std::string> inputs = arguments.files;
  inputs.push_back(arguments.policy);
  RETURN_IF_ERROR(
      CheckReports({arguments.junit, arguments.html, arguments.sarif}, inputs));
  return options;
}

absl::StatusOr<int> CompareFiles(const CompareArguments& arguments) {
  ASSIGN_OR_RETURN(CompareOptions options, ParseOptions(arguments));
  ASSIGN_OR_RETURN(const pb::Report report,
                   arguments.runs
                       ? CompareRuns(arguments.files, std::move(options))
                       : omprr::Compare(arguments.files, std::move(options)));
  PrintReport(Printer::Standard(), report,
              arguments.json ? ReportForm::kJson : ReportForm::kText);
  RETURN_IF_ERROR(WriteReportFiles(report, arguments.junit, arguments.html));
  RETURN_IF_ERROR(WriteSarif(report, arguments.sarif));
  return report.exit_status();
}

}  // namespace

int Compare(const CompareArguments& arguments) {
  const absl::StatusOr<int> status = CompareFiles(arguments);
  return status.ok() ? *status : Fail(status.status(), kExitBadInput);
}

}  // namespace omprr::cli
