#include "cli/output.h"

#include <unistd.h>

#include <climits>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "replayer/verdict/exit_status.h"

namespace omprr::cli {

void PrintLine(std::string_view line) { Printer::Standard().Line(line); }

void PrintMessage(std::string_view message) {
  Printer::Standard().Message(message);
}

int Fail(const absl::Status& status, int exit_status) {
  PrintMessage(status.message());
  return exit_status;
}

int ReportDamage(const HistoryReader& capture, int exit_status) {
  const absl::Status damage = capture.damage();
  return damage.ok() ? exit_status : Fail(damage, kExitBadInput);
}

absl::Status CheckReports(const std::vector<std::string>& reports,
                          const std::vector<std::string>& inputs) {
  for (const std::string& report : reports) {
    for (const std::string& input : inputs) {
      if (IsSameFile(input, report))
        return absl::InvalidArgumentError(
            report +
            ": the report would replace an input; choose another name");
    }
  }
  return absl::OkStatus();
}

std::string LibraryDirectory() {
  char path[PATH_MAX] = {};
  if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0) return "lib";
  return absl::StrCat(Dirname(Dirname(path)), "/lib");
}

PluginOptions InstalledPlugins(bool simulate) {
  return {.directory = LibraryDirectory() + "/omprr", .simulate = simulate};
}

}  // namespace omprr::cli
