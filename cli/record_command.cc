#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "recorder/launcher/export_settings.h"
#include "recorder/launcher/run_program.h"
#include "recorder/notes.h"
#include "recorder/settings.h"
#include "replayer/verdict/exit_status.h"

namespace omprr::cli {
namespace {

std::string_view AsTyped(std::string_view path) {
  static const std::string directory =
      absl::StrReplaceAll(AbsoluteOutputPattern(""), {{"%%", "%"}});
  return absl::StripPrefix(path, directory);
}

// Returns whether a kernel ran on a device that --simulate can have meant.
bool Summarise(const std::string& path, bool was_device_chosen) {
  const auto capture = HistoryReader::Open(path);
  if (!capture.ok()) {
    PrintMessage(capture.status().message());
    return true;
  }
  PrintRecorded(Printer::Standard(), **capture, AsTyped(path));
  return std::ranges::any_of((*capture)->devices(),
                             [&](const pb::Device& device) {
                               return device.simulated() || was_device_chosen;
                             });
}

}  // namespace

int Record(const RecordArguments& arguments) {
  const bool was_device_chosen = arguments.device.has_value() ||
                                 std::getenv("OMPRR_DEVICE") != nullptr ||
                                 std::getenv("OMP_DEFAULT_DEVICE") != nullptr;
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
  bool used_a_device = run->captures.empty();
  for (const std::string& path : run->captures)
    used_a_device |= Summarise(path, was_device_chosen);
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
  if (arguments.simulate && !used_a_device) {
    PrintMessage(
        "--simulate: every kernel ran on the host. Build the program for a GPU "
        "that is simulated: sm_50 to sm_90, gfx90a or gfx942");
    if (run->wait_status == 0) return kExitUnverified;
  }
  return EndAsProgramDid(run->wait_status);
}

}  // namespace omprr::cli
