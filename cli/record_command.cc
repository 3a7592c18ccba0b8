#include <unistd.h>

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "recorder/launcher/export_settings.h"
#include "recorder/launcher/run_program.h"
#include "recorder/notes.h"
#include "recorder/settings.h"

namespace omprr::cli {
namespace {

std::string_view AsTyped(std::string_view path) {
  static const std::string directory =
      absl::StrReplaceAll(AbsoluteOutputPattern(""), {{"%%", "%"}});
  return absl::StripPrefix(path, directory);
}

void Summarise(const std::string& path) {
  const auto capture = HistoryReader::Open(path);
  if (!capture.ok()) return PrintMessage(capture.status().message());
  PrintRecorded(Printer::Standard(), **capture, AsTyped(path));
}

}  // namespace

int Record(const RecordArguments& arguments) {
  if (const absl::Status status = ExportSettings(arguments); !status.ok()) {
    return Fail(status, kExitBadInput);
  }
  absl::StatusOr<ProgramOutcome> run =
      RunProgram({.command = arguments.command,
                  .library_directory = LibraryDirectory(),
                  .simulate = arguments.simulate});
  if (!run.ok()) return Fail(run.status(), kExitBadInput);

  // The program's status counts, even if nobody reads our messages.
  std::signal(SIGPIPE, SIG_IGN);
  for (const std::string& path : run->captures) Summarise(path);
  if (run->captures.empty() && !run->stopped) {
    if (run->explanations.empty()) {
      const bool ran_to_its_end = run->wait_status == 0;
      run->explanations.emplace_back(
          ran_to_its_end ? kNoDeviceCode
                         : "the program failed before it launched any kernel");
    }
    for (const std::string& explanation : run->explanations) {
      PrintMessage(absl::StrCat("nothing was recorded: ", explanation));
    }
    if (access(arguments.output.c_str(), F_OK) == 0) {
      PrintMessage(absl::StrCat(
          arguments.output, " is from an earlier run, and was left as it is"));
    }
  }
  return EndAsProgramDid(run->wait_status);
}

}  // namespace omprr::cli
