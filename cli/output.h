#ifndef OMPRR_CLI_OUTPUT_H_
#define OMPRR_CLI_OUTPUT_H_

// Printing for people. Control characters are escaped here, because most text
// comes from a capture.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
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

enum class Colour { kNone = 0, kRed = 31, kGreen = 32, kYellow = 33 };

// Plain unless the output is a terminal, and NO_COLOR is not set.
std::string Coloured(std::string_view text, Colour colour);

class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);

  void AddRow(std::vector<std::string> cells, std::vector<Colour> colours = {});
  void Print() const;

  // For more rows than memory should hold: fit each, Print, then print each.
  void Fit(const std::vector<std::string>& cells);
  void PrintRow(const std::vector<std::string>& cells,
                const std::vector<Colour>& colours = {}) const;

 private:
  std::vector<size_t> widths_;
  std::vector<bool> right_aligned_;
  std::vector<std::pair<std::vector<std::string>, std::vector<Colour>>> rows_;
};

// "10 launches of 2 kernels, 6 captured"
std::string DescribeHistory(const HistoryReader& capture);

// PREFIX/lib, for the omprr that is running.
std::string LibraryDirectory();
PluginOptions InstalledPlugins(bool simulate);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_OUTPUT_H_
