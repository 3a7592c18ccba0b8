#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "replayer/replay.h"
#include "replayer/report/forms.h"

namespace omprr::cli {
namespace {

absl::StatusOr<ReplayOptions> ParseOptions(const ReplayArguments& arguments,
                                           Policy& policy) {
  ReplayOptions options = {.launches = arguments.launches,
                           .run = {.teams = arguments.teams,
                                   .threads = arguments.threads,
                                   .relocate = arguments.relocate,
                                   .repetitions = arguments.repetitions},
                           .jobs = arguments.jobs,
                           .result_path = arguments.output};
  ASSIGN_OR_RETURN(options.session,
                   ParseSessionOptions(arguments.session, policy));
  options.session.in_process = arguments.in_process;
  options.session.sanitize = arguments.sanitize;
  RETURN_IF_ERROR(CheckReports({arguments.sarif},
                               {arguments.capture, arguments.session.image,
                                arguments.session.policy, arguments.output}));
  if (IsSameFile(arguments.output, arguments.session.policy)) {
    return absl::InvalidArgumentError(absl::StrCat(
        arguments.output,
        ": the result would replace the policy; choose another name"));
  }
  // I/N and 0/N are one shard, so that counting from 0 or from 1 covers them
  // all.
  const std::pair<std::string, std::string> shard =
      absl::StrSplit(arguments.shard, absl::MaxSplits('/', 1));
  if (!absl::SimpleAtoi(shard.first, &options.shard_index) ||
      !absl::SimpleAtoi(shard.second, &options.shard_count) ||
      options.shard_count == 0 || options.shard_index > options.shard_count) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--shard '", arguments.shard, "': write I/N, such as 0/4"));
  }
  options.shard_index %= options.shard_count;
  ASSIGN_OR_RETURN(options.kernels, KernelFilter::Parse(arguments.kernel));
  return options;
}

}  // namespace

int Replay(const ReplayArguments& arguments) {
  Policy policy;
  const absl::StatusOr<ReplayOptions> options = ParseOptions(arguments, policy);
  if (!options.ok()) return Fail(options.status(), kExitBadInput);
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  const pb::Report report = omprr::Replay(**opened, *options);
  PrintReport(Printer::Standard(), report,
              arguments.json ? ReportForm::kJson : ReportForm::kText);
  const absl::Status written = WriteSarif(report, arguments.sarif);
  return written.ok() ? report.exit_status() : Fail(written, kExitBadInput);
}

}  // namespace omprr::cli
