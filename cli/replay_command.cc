#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/difference_output.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "formats/image/kernel_name.h"
#include "replayer/replay.h"

namespace omprr::cli {
namespace {

absl::StatusOr<ReplayOptions> ParseOptions(const ReplayArguments& arguments,
                                           Policy& policy) {
  ReplayOptions options = {.launches = arguments.launches,
                           .run = {.teams = arguments.teams,
                                   .threads = arguments.threads,
                                   .relocate = arguments.relocate,
                                   .repetitions = arguments.repetitions},
                           .result_path = arguments.output};
  ASSIGN_OR_RETURN(options.session,
                   ParseSessionOptions(arguments.session, policy));
  options.session.in_process = arguments.in_process;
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

void PrintLaunch(const CaptureReader& capture, const LaunchReport& report) {
  const pb::Launch& launch = report.entry->launch;
  const pb::Kernel& kernel = capture.kernels()[launch.kernel_id()];
  const Judgement& judgement = report.judgement;
  PrintLine(absl::StrCat(
      "launch ", launch.index(), "  ",
      KernelName::Of(kernel.symbol()).Readable(), "  ", SourceLocation(kernel),
      "  ", launch.has_label() ? absl::StrCat("[", launch.label(), "]  ") : "",
      VerdictName(judgement.verdict), judgement.expected ? ", as expected" : "",
      report.device.simulated() ? " (simulated)" : ""));
  if (!judgement.reason.empty())
    PrintLine(absl::StrCat("  ", judgement.reason));
  PrintDifferences(judgement.differences, "recorded", "replayed");
  for (const std::string& note : judgement.notes) {
    PrintLine(absl::StrCat("  note: ", note));
  }
  if (judgement.guessed_pointers > 0) {
    PrintLine(absl::StrCat("  note: moved ",
                           Counted(judgement.guessed_pointers, "word"),
                           " on a guess, for looking like a pointer"));
  }
}

void PrintSummary(const CaptureReader& capture, const ReplayReport& report) {
  for (const std::string& difference : report.differences_in_setup) {
    PrintLine(absl::StrCat("note: ", difference));
  }
  std::map<pb::Verdict, uint64_t> verdicts;
  std::set<std::string> devices;
  uint64_t relocated = 0;
  for (const LaunchReport& launch : report.launches) {
    ++verdicts[launch.judgement.verdict];
    devices.insert(DeviceLabel(launch.device));
    relocated += launch.judgement.moved_allocations > 0;
  }
  std::vector<std::string> parts;
  parts.reserve(verdicts.size());
  for (const auto& [verdict, count] : verdicts) {
    parts.push_back(absl::StrCat(Grouped(count), " ", VerdictName(verdict)));
  }
  const uint64_t fallbacks = capture.totals().host_fallbacks();
  const bool recorded_on_simulator =
      std::ranges::any_of(capture.devices(), &pb::Device::simulated);
  PrintLine(absl::StrCat(
      "verified ", Grouped(report.VerifiedCount()), " of ",
      Counted(capture.totals().launches(), "launch", "launches"), " on ",
      absl::StrJoin(devices, ", "), ": ", absl::StrJoin(parts, ", "),
      relocated > 0 ? absl::StrCat("; ", Grouped(relocated), " relocated") : "",
      fallbacks > 0 ? absl::StrCat("; ", Grouped(fallbacks),
                                   " had fallen back to the host")
                    : "",
      recorded_on_simulator ? "; the recording was simulated" : ""));
}

}  // namespace

int Replay(const ReplayArguments& arguments) {
  Policy policy;
  const absl::StatusOr<ReplayOptions> options = ParseOptions(arguments, policy);
  if (!options.ok()) return Fail(options.status(), kExitBadInput);
  const auto opened = CaptureReader::Open(arguments.capture);
  if (!opened.ok()) return Fail(opened.status(), kExitBadInput);
  CaptureReader& capture = **opened;

  const absl::StatusOr<ReplayReport> report = omprr::Replay(capture, *options);
  if (!report.ok()) {
    if (arguments.json) PrintReplayJson(capture, {}, report.status());
    return Fail(report.status(), ExitStatusOf(report.status(), capture));
  }
  const absl::Status ended = capture.CheckEnded();
  if (arguments.json) {
    PrintReplayJson(capture, *report, ended);
  } else {
    std::ranges::for_each(report->headlines, PrintLine);
    for (const LaunchReport& launch : report->launches)
      PrintLaunch(capture, launch);
    PrintSummary(capture, *report);
  }
  std::ranges::for_each(policy.UnusedRules(), PrintMessage);
  std::vector<const Judgement*> judgements;
  for (const LaunchReport& launch : report->launches)
    judgements.push_back(&launch.judgement);
  const int status = ExitStatusOf(judgements);
  if (ended.ok() || !capture.damage().ok())
    return ReportDamage(capture, status);
  // Launches that were asked for by number cannot be among the missing ones.
  return Fail(ended, status == kExitSuccess && arguments.launches.empty()
                         ? kExitUnverified
                         : status);
}

}  // namespace omprr::cli
