#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "recorder/launcher/recorded_run.h"
#include "recorder/notes.h"
#include "recorder/settings.h"

namespace omprr::cli {
namespace {

// The flags are checked here, so that an error names the flag.
absl::Status ExportSettings(const RecordArguments& arguments) {
  const auto pass = [](const char* flag, const char* variable,
                       const std::optional<std::string>& value, auto parse) {
    if (!value.has_value()) return absl::OkStatus();
    setenv(variable, value->c_str(), 1);
    return WithContext(flag, parse(*value).status());
  };
  RETURN_IF_ERROR(pass("--device", "OMPRR_DEVICE", arguments.device,
                       DeviceSelector::ParseForRecording));
  RETURN_IF_ERROR(
      pass("--kernel", "OMPRR_KERNEL", arguments.kernel, KernelFilter::Parse));
  RETURN_IF_ERROR(
      pass("--launches", "OMPRR_LAUNCHES", arguments.launches,
           [](const auto& text) { return NumberSet::Parse(text, 1); }));
  RETURN_IF_ERROR(
      pass("--ranks", "OMPRR_RANKS", arguments.ranks,
           [](const auto& text) { return NumberSet::Parse(text, 0); }));
  // libomptarget would choose the CPU, and nothing would be simulated.
  if (arguments.simulate && std::getenv("OMP_DEFAULT_DEVICE") == nullptr) {
    setenv("OMPRR_DEVICE", "*:gpu;host", /*replace=*/0);
  }
  if (arguments.hashes) setenv("OMPRR_HASHES", "1", 1);
  if (arguments.all_memory) setenv("OMPRR_ALL_MEMORY", "1", 1);
  for (const std::string& word : arguments.command) {
    if (IsSameFile(arguments.output, word) && !HistoryReader::Open(word).ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(arguments.output,
                       ": the capture would replace part of the command; "
                       "choose another name"));
    }
  }
  setenv("OMPRR_RECORD", AbsoluteOutputPattern(arguments.output).c_str(), 1);
  return absl::OkStatus();
}

std::string_view AsTyped(std::string_view path) {
  static const std::string directory =
      absl::StrReplaceAll(AbsoluteOutputPattern(""), {{"%%", "%"}});
  return absl::StripPrefix(path, directory);
}

void Summarise(const std::string& path) {
  const auto capture = HistoryReader::Open(path);
  if (!capture.ok()) return PrintMessage(capture.status().message());
  PrintMessage(absl::StrCat("wrote ", AsTyped(path), ": ",
                            DescribeHistory(**capture), ", ",
                            ByteSize((*capture)->file_size())));
  for (const uint64_t index : (*capture)->index().index.unfinished()) {
    const HistoryEntry* entry = (*capture)->PeekLaunch(index);
    if (entry == nullptr) continue;
    PrintMessage(absl::StrCat(
        "launch ", index, " did not finish",
        entry->captured()
            ? "; its inputs are captured"
            : absl::StrCat("; to capture it, record again with --launches ",
                           entry->launch.ordinal())));
  }
  // The recorder has given any other cause.
  const pb::Index::Totals& totals = (*capture)->totals();
  if (totals.captured() + totals.hashed() + totals.host_fallbacks() > 0) return;
  const HistoryEntry* first = (*capture)->PeekLaunch(0);
  if (first != nullptr && first->launch.has_image_hash()) {
    PrintMessage(
        "no launch was selected by --kernel and --launches, so there is "
        "nothing to replay");
  }
}

// Ends this process as the program ended.
int PassOn(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  const int signal = WTERMSIG(wait_status);
  const rlimit no_core = {};  // Ours would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return 128 + signal;
}

}  // namespace

int Record(const RecordArguments& arguments) {
  if (const absl::Status status = ExportSettings(arguments); !status.ok()) {
    return Fail(status, kExitBadInput);
  }
  absl::StatusOr<RecordedRun> run =
      RunRecorded({.command = arguments.command,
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
  return PassOn(run->wait_status);
}

}  // namespace omprr::cli
