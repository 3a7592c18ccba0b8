#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/kernel_totals.h"
#include "cli/output.h"
#include "formats/kernel_name.h"

namespace omprr::cli {
namespace {

std::string Geometry(const pb::Launch& launch) {
  if (launch.has_geometry()) {
    return absl::StrCat(launch.geometry().blocks(), " x ",
                        launch.geometry().threads());
  }
  const pb::Clauses& clauses = launch.clauses();
  const auto chosen = [](int64_t number) {
    return number == 0 ? "auto" : absl::StrCat(std::max<int64_t>(number, 1));
  };
  return absl::StrCat(chosen(clauses.teams()), " x ",
                      chosen(clauses.threads()));
}

std::string Status(const HistoryEntry& entry) {
  std::string status(OriginName(entry.launch.origin()));
  if (!entry.completion.has_value()) {
    status += ", did not finish";
  } else if (entry.completion->has_verdict()) {
    absl::StrAppend(&status, ", ", VerdictName(entry.completion->verdict()));
  } else if (entry.host_fallback()) {
    status += ", fell back to the host";
  }
  if (entry.launch.has_label()) {
    absl::StrAppend(&status, " [", entry.launch.label(), "]");
  }
  return status;
}

void PrintLaunches(const CaptureReader& capture) {
  Table table({">launch", "kernel", "source", "image", "device",
               "teams x threads", ">trips", ">params", ">read", ">changed",
               ">time", "status"});
  for (const HistoryEntry& entry : capture.history()) {
    const pb::Launch& launch = entry.launch;
    const pb::Completion done = entry.completion.value_or(pb::Completion());
    const pb::Kernel& kernel = capture.kernels()[launch.kernel_id()];
    table.AddRow(
        {absl::StrCat(launch.index()),
         KernelName::Of(kernel.symbol()).Readable(), SourceLocation(kernel),
         launch.has_image_hash()
             ? absl::StrCat(
                   absl::Hex(launch.image_hash() >> 32, absl::kZeroPad8))
             : "-",
         launch.has_device_id()
             ? DeviceLabel(capture.devices()[launch.device_id()])
             : "-",
         Geometry(launch),
         launch.clauses().has_trip_count()
             ? Grouped(launch.clauses().trip_count())
             : "-",
         absl::StrCat(launch.parameter_count()),
         entry.captured() ? ByteSize(launch.bytes_read()) : "-",
         entry.has_outputs() ? ByteSize(done.bytes_changed()) : "-",
         done.has_duration_nanoseconds() ? Elapsed(done.duration_nanoseconds())
                                         : "-",
         Status(entry)});
  }
  table.Print();
}

void PrintTotals(const CaptureReader& capture) {
  Table table({"kernel", "source", ">launches", ">captured", ">read",
               ">changed", ">time"});
  for (const auto& [id, totals] : TotalsByKernel(capture.history())) {
    const pb::Kernel& kernel = capture.kernels()[id];
    table.AddRow({KernelName::Of(kernel.symbol()).Readable(),
                  SourceLocation(kernel), Grouped(totals.launches),
                  Grouped(totals.captured), ByteSize(totals.bytes_read),
                  ByteSize(totals.bytes_changed), Elapsed(totals.nanoseconds)});
  }
  table.Print();
}

void PrintHistory(const CaptureReader& capture) {
  const pb::Process& process = capture.process();
  PrintLine(absl::StrCat(
      capture.path(), ": ", process.is_result() ? "a replay of " : "",
      absl::StrJoin(process.command(), " ",
                    [](std::string* out, const std::string& word) {
                      *out += ShellQuoted(word);
                    }),
      process.has_rank() ? absl::StrCat(" (rank ", process.rank(), ")") : ""));
  PrintLine(DescribeHistory(capture));
  if (capture.end().has_value() && capture.end()->has_signal()) {
    PrintLine(absl::StrCat("the program was killed: ",
                           strsignal(capture.end()->signal())));
  }
  if (capture.history().empty()) return;
  PrintLine("");
  PrintLaunches(capture);
  PrintLine("");
  PrintTotals(capture);
  bool is_first = true;
  for (const HistoryEntry& entry : capture.history()) {
    for (const pb::Caveat& caveat : entry.caveats()) {
      if (std::exchange(is_first, false)) PrintLine("");
      PrintLine(absl::StrCat("launch ", entry.launch.index(),
                             " may not replay: ", DescribeCaveat(caveat)));
    }
  }
}

}  // namespace

int List(const ListArguments& arguments) {
  const auto capture = CaptureReader::Open(arguments.capture);
  if (!capture.ok()) return Fail(capture.status(), kExitBadInput);
  absl::Status damage = (*capture)->damage();
  if (arguments.json) {
    damage = PrintHistoryJson(**capture);
  } else {
    PrintHistory(**capture);
  }
  if (!damage.ok()) return Fail(damage, kExitBadInput);
  const absl::Status ended = (*capture)->CheckEnded();
  if (!ended.ok()) PrintMessage(ended.message());
  return kExitSuccess;
}

int Check(const std::string& path) {
  const auto capture = CaptureReader::Open(path);
  const absl::Status status =
      capture.ok() ? (*capture)->Verify() : capture.status();
  if (!status.ok()) return Fail(status, kExitBadInput);
  PrintLine(absl::StrCat(path, ": intact: ", DescribeHistory(**capture), ", ",
                         ByteSize((*capture)->file_size())));
  return kExitSuccess;
}

}  // namespace omprr::cli
