#include "replayer/report/listing.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/report/capture_summary.h"
#include "replayer/report/kernel_totals.h"
#include "replayer/report/names.h"
#include "replayer/report/text_table.h"
#include "runtime/kernel_filter.h"
#include "runtime/plugin_loader.h"

namespace omprr {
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
    status += entry.end_is_lost ? ", its end is lost" : ", did not finish";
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

std::vector<std::string> RowOf(const CaptureReader& capture,
                               const HistoryEntry& entry,
                               const std::string& kernel_name) {
  const pb::Launch& launch = entry.launch;
  const pb::Completion done = entry.completion.value_or(pb::Completion());
  const pb::Kernel& kernel = capture.kernels()[launch.kernel_id()];
  return {
      absl::StrCat(launch.index()),
      kernel_name,
      SourceLocation(kernel),
      launch.has_image_hash()
          ? absl::StrCat(absl::Hex(launch.image_hash() >> 32, absl::kZeroPad8))
          : "-",
      launch.has_device_id()
          ? DeviceLabel(capture.devices()[launch.device_id()])
          : "-",
      Geometry(launch),
      launch.clauses().has_trip_count() ? Grouped(launch.clauses().trip_count())
                                        : "-",
      absl::StrCat(launch.parameter_count()),
      entry.captured() ? ByteSize(launch.bytes_read()) : "-",
      entry.has_outputs() ? ByteSize(done.bytes_changed()) : "-",
      done.has_duration_nanoseconds() ? Elapsed(done.duration_nanoseconds())
                                      : "-",
      Status(entry)};
}

// In two passes, since there can be millions.
TotalsByKernel PrintLaunches(const Printer& out, const CaptureReader& capture,
                             const LaunchWalk& for_each_launch) {
  TextTable table(
      out, {">launch", "kernel", "source", "image", "device", "teams x threads",
            ">trips", ">params", ">read", ">changed", ">time", "status"});
  std::vector<std::string> names;
  for (const pb::Kernel& kernel : capture.kernels()) {
    names.push_back(KernelTitle(kernel));
  }
  const auto row_of = [&](const HistoryEntry& entry) {
    return RowOf(capture, entry, names[entry.launch.kernel_id()]);
  };
  TotalsByKernel by_kernel;
  Progress progress("reading", capture.totals().launches());
  for_each_launch([&](const HistoryEntry& entry) {
    by_kernel[entry.launch.kernel_id()].Add(entry);
    table.Fit(row_of(entry));
    progress.Advance();
  });
  progress.Hide();
  table.Print();
  for_each_launch(
      [&](const HistoryEntry& entry) { table.PrintRow(row_of(entry)); });
  return by_kernel;
}

absl::Status AddVariables(const CaptureReader& capture,
                          const HistoryEntry& entry, TextTable& table) {
  ASSIGN_OR_RETURN(const pb::Inputs inputs, capture.ReadInputs(entry));
  ASSIGN_OR_RETURN(
      const pb::Outputs outputs,
      entry.has_outputs() ? capture.ReadOutputs(entry, inputs) : pb::Outputs());
  for (int i = 0; i < inputs.regions_size(); ++i) {
    const char* changed = IsChanged(outputs, i) ? "yes" : "no";
    table.AddRow({absl::StrCat(entry.launch.index()), inputs.regions(i).name(),
                  ByteSize(inputs.regions(i).contents().size()),
                  entry.has_outputs() ? changed : "-"});
  }
  return absl::OkStatus();
}

void PrintTotals(const Printer& out, const CaptureReader& capture,
                 const TotalsByKernel& by_kernel) {
  TextTable table(out, {"kernel", "source", ">launches", ">captured", ">read",
                        ">changed", ">time"});
  for (const auto& [id, totals] : by_kernel) {
    const pb::Kernel& kernel = capture.kernels()[id];
    table.AddRow({KernelTitle(kernel), SourceLocation(kernel),
                  Grouped(totals.launches), Grouped(totals.captured),
                  ByteSize(totals.bytes_read), ByteSize(totals.bytes_changed),
                  Elapsed(totals.nanoseconds)});
  }
  table.Print();
}

}  // namespace

absl::Status PrintHistory(const Printer& out, const CaptureReader& capture,
                          const LaunchWalk& for_each_launch,
                          bool with_variables) {
  const pb::Process& process = capture.process();
  out.Line(absl::StrCat(
      capture.path(), ": ", process.is_result() ? "a replay of " : "",
      absl::StrJoin(process.command(), " ",
                    [](std::string* text, const std::string& word) {
                      *text += ShellQuoted(word);
                    }),
      process.has_rank() ? absl::StrCat(" (rank ", process.rank(), ")") : ""));
  out.Line(DescribeHistory(capture));
  if (capture.end().has_value() && capture.end()->has_signal()) {
    out.Line(absl::StrCat("the program was killed: ",
                          strsignal(capture.end()->signal())));
  }
  if (capture.totals().launches() == 0) return capture.damage();
  out.Line("");
  const TotalsByKernel by_kernel = PrintLaunches(out, capture, for_each_launch);
  out.Line("");
  absl::Status damage = capture.damage();
  if (with_variables) {
    TextTable table(out, {">launch", "variable", ">size", "changed"});
    for_each_launch([&](const HistoryEntry& entry) {
      if (entry.captured()) damage.Update(AddVariables(capture, entry, table));
    });
    table.Print();
  } else {
    PrintTotals(out, capture, by_kernel);
  }
  bool is_first = true;
  for_each_launch([&](const HistoryEntry& entry) {
    for (const pb::Caveat& caveat : entry.caveats()) {
      if (std::exchange(is_first, false)) out.Line("");
      out.Line(absl::StrCat("launch ", entry.launch.index(),
                            " may not replay: ", DescribeCaveat(caveat)));
    }
  });
  return damage;
}

}  // namespace omprr
