#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/difference_output.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "formats/image/kernel_name.h"
#include "replayer/compare/compare.h"
#include "replayer/compare/runs.h"
#include "replayer/explain/explanation.h"
#include "replayer/report/html.h"
#include "replayer/report/junit.h"

namespace omprr::cli {
namespace {

using Cell = Comparison::Cell;

absl::StatusOr<CompareOptions> ParseOptions(const CompareArguments& arguments) {
  CompareOptions options = {.require_hardware = arguments.require_hardware};
  const std::string required = absl::AsciiStrToLower(arguments.required);
  for (const std::string_view name :
       absl::StrSplit(required, ',', absl::SkipWhitespace())) {
    const std::string_view backend =
        CanonicalBackend(absl::StripAsciiWhitespace(name));
    if (std::ranges::count(kBackends, backend) == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("--require: unknown backend '", name,
                       "'; use host, cuda, hsa or offload"));
    }
    options.required_backends.emplace_back(backend);
  }
  if (!arguments.policy.empty()) {
    ASSIGN_OR_RETURN(options.policy, Policy::Load(arguments.policy));
  }
  std::vector<std::string> inputs = arguments.files;
  inputs.push_back(arguments.policy);
  for (const std::string& report : {arguments.junit, arguments.html}) {
    if (std::ranges::any_of(inputs, [&](const std::string& input) {
          return IsSameFile(input, report);
        })) {
      return absl::InvalidArgumentError(absl::StrCat(
          report, ": the report would replace an input; choose another name"));
    }
  }
  return options;
}

absl::Status WriteReport(const std::string& path,
                         std::string (*render)(const Comparison&),
                         const Comparison& comparison) {
  if (path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
  RETURN_IF_ERROR(WithContext(
      path, WriteAt(file.TakeDescriptor().get(), 0, render(comparison))));
  return file.Commit();
}

bool Diverges(const Cell& cell) {
  return !cell.passes() && (cell.verdict == pb::DIFFERENT ||
                            cell.verdict == pb::NONDETERMINISTIC);
}

std::string Outcome(const Cell& cell) {
  return absl::StrCat(VerdictName(cell.verdict),
                      cell.expected ? ", as expected" : "");
}

// Each kernel's launches, in the order of its first.
std::vector<std::vector<const Comparison::Row*>> ByKernel(
    const Comparison& comparison) {
  std::vector<std::vector<const Comparison::Row*>> kernels;
  std::map<std::string, size_t> positions;
  for (const Comparison::Row& row : comparison.rows) {
    const auto [position, is_new] =
        positions.try_emplace(row.kernel.symbol(), kernels.size());
    if (is_new) kernels.emplace_back();
    kernels[position->second].push_back(&row);
  }
  return kernels;
}

void PrintMatrix(const Comparison& comparison) {
  std::vector<std::string> headings = {"kernel", "source"};
  for (const Comparison::Column& column : comparison.columns)
    headings.push_back(column.title);
  Table table(headings);
  for (const std::vector<const Comparison::Row*>& rows : ByKernel(comparison)) {
    const pb::Kernel& kernel = rows[0]->kernel;
    std::vector<std::string> cells = {
        KernelName::Of(kernel.symbol()).Readable(), SourceLocation(kernel)};
    std::vector<Colour> colours(cells.size());
    for (size_t i = 0; i < comparison.columns.size(); ++i) {
      const Cell& worst =
          (*std::ranges::max_element(rows, {}, [&](const auto* row) {
            return row->cells[i].severity();
          }))->cells[i];
      const auto count = std::ranges::count(
          rows, Outcome(worst),
          [&](const auto* row) { return Outcome(row->cells[i]); });
      cells.push_back(absl::StrCat(Outcome(worst), " ", Grouped(count), "/",
                                   Grouped(rows.size())));
      colours.push_back(worst.passes()    ? Colour::kGreen
                        : Diverges(worst) ? Colour::kRed
                                          : Colour::kYellow);
    }
    table.AddRow(cells, colours);
  }
  table.Print();
}

void PrintComparison(const Comparison& comparison) {
  std::ranges::for_each(comparison.headlines, PrintLine);
  PrintLine(absl::StrCat("reference: ", comparison.reference.files[0], ", on ",
                         comparison.reference.title));
  if (!comparison.columns.empty()) {
    PrintLine("");
    PrintMatrix(comparison);
  }
  // Later launches of a kernel mostly repeat its first mismatch.
  std::set<std::tuple<std::string, size_t, std::string>> explained;
  for (const Comparison::Row& row : comparison.rows) {
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const Cell& cell = row.cells[i];
      if (cell.verdict == pb::IDENTICAL ||
          !explained.emplace(row.kernel.symbol(), i, Outcome(cell)).second)
        continue;
      PrintLine("");
      PrintLine(absl::StrCat(NameLaunch(row.index, row.kernel), " on ",
                             comparison.columns[i].title, ": ", Outcome(cell)));
      if (!cell.reason.empty()) PrintLine(absl::StrCat("  ", cell.reason));
      PrintDifferences(cell.differences, "reference", "here");
    }
  }
  PrintLine("");
  PrintLine(
      absl::StrCat("verified ", Grouped(comparison.VerifiedCount()), " of ",
                   Counted(comparison.LaunchCount(), "launch", "launches"),
                   " on ", Counted(comparison.columns.size(), "device")));
}

std::string RecordCommand(const RunComparison::Divergence& divergence) {
  const CaptureReader& run = *divergence.run;
  const pb::Launch& launch = divergence.entry->launch;
  const pb::Device& device = launch.has_device_id()
                                 ? run.devices()[launch.device_id()]
                                 : pb::Device::default_instance();
  std::string command = absl::StrCat(
      "omprr record -o launch-", launch.index(), ".omprr ",
      device.simulated() ? "--simulate " : "",
      device.has_backend()
          ? absl::StrCat("--device ", ShellQuoted(device.backend()), " ")
          : "",
      FlagsToCapture(run.kernels()[launch.kernel_id()], launch.ordinal()),
      " --");
  for (const std::string& word : run.process().command())
    absl::StrAppend(&command, " ", ShellQuoted(word));
  return command;
}

void PrintDivergence(const RunComparison::Divergence& divergence) {
  using Cause = RunComparison::Divergence::Cause;
  const pb::Launch& launch = divergence.entry->launch;
  const std::string variables = absl::StrJoin(divergence.variables, ", ");
  PrintLine(absl::StrCat(
      "first divergence: ",
      NameLaunch(launch.index(), divergence.run->kernels()[launch.kernel_id()]),
      ", launch ", launch.ordinal(), " of its kernel"));
  if (divergence.cause == Cause::kInputs) {
    PrintLine(absl::StrCat(
        "  its inputs differ, so the cause is on the host or in a library: ",
        variables));
  } else if (divergence.cause == Cause::kKernel) {
    PrintLine(absl::StrCat(
        "  its outputs differ from equal inputs, so the cause is the kernel: ",
        variables));
  } else {
    PrintLine(absl::StrCat("  only ", divergence.run->path(),
                           " has it, so the host took another path"));
  }
  PrintLine(absl::StrCat("  to capture it: ", RecordCommand(divergence)));
}

absl::StatusOr<int> CompareTwoRuns(const CompareArguments& arguments,
                                   const CompareOptions& options) {
  if (arguments.files.size() != 2)
    return absl::InvalidArgumentError("--runs takes exactly two recordings");
  ASSIGN_OR_RETURN(const auto first, CaptureReader::Open(arguments.files[0]));
  ASSIGN_OR_RETURN(const auto second, CaptureReader::Open(arguments.files[1]));
  ASSIGN_OR_RETURN(RunComparison runs, CompareRuns(*first, *second));
  std::vector<DeviceUse> uses;
  std::vector<std::string> titles;
  for (const CaptureReader* run : {first.get(), second.get()}) {
    for (const pb::Device& device : run->devices()) {
      uses.push_back({run->path(), &device, true});
      titles.push_back(DeviceLabel(device));
    }
  }
  CheckRequirements(uses, options, runs.problems);
  const uint64_t total =
      std::max(first->totals().launches(), second->totals().launches());
  if (arguments.json) {
    PrintRunsJson(
        runs, total,
        runs.divergence.has_value() ? RecordCommand(*runs.divergence) : "");
  } else {
    if (runs.divergence.has_value()) PrintDivergence(*runs.divergence);
    PrintLine(absl::StrCat("verified ", Grouped(runs.agreeing), " of ",
                           Counted(total, "launch", "launches"), " on ",
                           absl::StrJoin(titles, " and ")));
  }
  std::ranges::for_each(runs.problems, PrintMessage);
  if (runs.is_damaged) return kExitBadInput;
  if (runs.divergence.has_value()) return kExitDifferent;
  return runs.problems.empty() ? kExitSuccess : kExitUnverified;
}

absl::StatusOr<int> CompareFiles(const CompareArguments& arguments) {
  ASSIGN_OR_RETURN(CompareOptions options, ParseOptions(arguments));
  if (arguments.runs) return CompareTwoRuns(arguments, options);
  ASSIGN_OR_RETURN(const Comparison comparison,
                   omprr::Compare(arguments.files, std::move(options)));
  if (arguments.json) {
    PrintComparisonJson(comparison);
  } else {
    PrintComparison(comparison);
  }
  std::ranges::for_each(comparison.notes, PrintMessage);
  std::ranges::for_each(comparison.problems, PrintMessage);
  RETURN_IF_ERROR(WriteReport(arguments.junit, JunitReport, comparison));
  RETURN_IF_ERROR(WriteReport(arguments.html, HtmlReport, comparison));
  if (comparison.is_damaged) return kExitBadInput;
  if (std::ranges::any_of(comparison.rows, [](const auto& row) {
        return std::ranges::any_of(row.cells, Diverges);
      })) {
    return kExitDifferent;
  }
  return comparison.problems.empty() &&
                 std::ranges::all_of(comparison.rows, &Comparison::Row::passes)
             ? kExitSuccess
             : kExitUnverified;
}

}  // namespace

int Compare(const CompareArguments& arguments) {
  const absl::StatusOr<int> status = CompareFiles(arguments);
  return status.ok() ? *status : Fail(status.status(), kExitBadInput);
}

}  // namespace omprr::cli
