#ifndef OMPRR_CLI_OUTPUT_H_
#define OMPRR_CLI_OUTPUT_H_

// Printing for people. Control characters are escaped here, because most text
// comes from a capture.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "formats/capture_reader.h"
#include "runtime/plugin_loader.h"

namespace omprr::cli {

void PrintLine(std::string_view line);

// To the standard error, after "omprr: ".
void PrintMessage(std::string_view message);

// Prints the error, and returns `exit_status`.
int Fail(const absl::Status& status, int exit_status);

class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);

  void AddRow(std::vector<std::string> cells);
  void Print() const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

// "cuda:0", or "cuda:0 (simulated)".
std::string DeviceLabel(const pb::Device& device);

// "10 launches of 2 kernels, 6 captured"
std::string DescribeHistory(const CaptureReader& capture);

// PREFIX/lib, for the omprr that is running.
std::string LibraryDirectory();
PluginOptions InstalledPlugins(bool simulate);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_OUTPUT_H_
