#include "replayer/report/forms.h"

#include "base/file.h"
#include "base/status_macros.h"
#include "replayer/report/compare_text.h"
#include "replayer/report/explain_html.h"
#include "replayer/report/explain_text.h"
#include "replayer/report/html.h"
#include "replayer/report/json.h"
#include "replayer/report/junit.h"
#include "replayer/report/replay_text.h"
#include "replayer/report/runs_html.h"
#include "replayer/report/runs_text.h"
#include "replayer/report/sarif.h"
#include "replayer/report/tune_text.h"

namespace omprr {
namespace {

void PrintText(const Printer& out, const pb::Report& report) {
  switch (report.command()) {
    case pb::Report::REPLAY:
      return PrintReplayText(out, report);
    case pb::Report::EXPLAIN:
      return PrintExplainText(out, report);
    case pb::Report::COMPARE:
      return PrintCompareText(out, report);
    case pb::Report::COMPARE_RUNS:
      return PrintRunsText(out, report);
    case pb::Report::TUNE:
      return PrintTuneText(out, report);
  }
}

absl::Status WriteForm(const std::string& path,
                       std::string (*render)(const pb::Report&),
                       const pb::Report& report) {
  if (path.empty()) return absl::OkStatus();
  return WriteWholeFile(path, render(report));
}

}  // namespace

void PrintReport(const Printer& out, const pb::Report& report,
                 ReportForm form) {
  switch (form) {
    case ReportForm::kText:
      PrintText(out, report);
      break;
    case ReportForm::kJson:
      PrintReportJson(out, report);
      break;
    case ReportForm::kCsv:
      PrintTuneCsv(out, report);
      break;
  }
  for (const std::string& note : report.notes()) out.Message(note);
  for (const std::string& problem : report.problems()) out.Message(problem);
  if (report.has_error()) out.Message(report.error());
}

absl::Status WriteSarif(const pb::Report& report, const std::string& path) {
  return WriteForm(path, SarifReport, report);
}

absl::Status WriteReportFiles(const pb::Report& report,
                              const std::string& junit_path,
                              const std::string& html_path) {
  RETURN_IF_ERROR(WriteForm(junit_path, JunitReport, report));
  if (report.command() == pb::Report::EXPLAIN)
    return WriteForm(html_path, ExplanationHtml, report);
  if (report.command() == pb::Report::COMPARE_RUNS)
    return WriteForm(html_path, RunsHtml, report);
  return WriteForm(html_path, HtmlReport, report);
}

}  // namespace omprr
