#ifndef OMPRR_CLI_OUTPUT_H_
#define OMPRR_CLI_OUTPUT_H_

// What every command needs: its messages, and its installed files.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "replayer/report/capture_summary.h"
#include "replayer/report/printer.h"
#include "runtime/plugin_loader.h"

namespace omprr::cli {

void PrintLine(std::string_view line);

// To the standard error, after "omprr: ".
void PrintMessage(std::string_view message);

// Prints the error, and returns `exit_status`.
int Fail(const absl::Status& status, int exit_status);

// For a command that got what it needed from the intact part of a capture.
// Returns `exit_status` only if it met no damage.
int ReportDamage(const HistoryReader& capture, int exit_status);

// Fails if a report would replace an input. An empty path is left out.
absl::Status CheckReports(const std::vector<std::string>& reports,
                          const std::vector<std::string>& inputs);

// PREFIX/lib, for the omprr that is running.
std::string LibraryDirectory();
PluginOptions InstalledPlugins(bool simulate);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_OUTPUT_H_
