#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace omprr::cli {

void PrintLine(std::string_view line) { std::puts(Printable(line).c_str()); }

void PrintMessage(std::string_view message) {
  std::fflush(stdout);
  std::fprintf(stderr, "omprr: %s\n", Printable(message).c_str());
}

int Fail(const absl::Status& status, int exit_status) {
  PrintMessage(status.message());
  return exit_status;
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::AddRow(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back(std::move(cells));
}

void Table::Print() const {
  std::vector<size_t> widths(right_aligned_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      absl::StrAppend(&line, right_aligned_[i] ? padding : row[i],
                      right_aligned_[i] ? row[i] : padding, "  ");
    }
    PrintLine(absl::StripTrailingAsciiWhitespace(line));
  }
}

std::string DeviceLabel(const pb::Device& device) {
  return absl::StrCat(DeviceName(device),
                      device.simulated() ? " (simulated)" : "");
}

std::string DescribeHistory(const CaptureReader& capture) {
  std::set<uint32_t> kernels;
  uint64_t captured = 0;
  uint64_t fallbacks = 0;
  for (const HistoryEntry& entry : capture.history()) {
    kernels.insert(entry.launch.kernel_id());
    captured += entry.captured();
    fallbacks += entry.host_fallback();
  }
  std::string text = absl::StrCat(
      Counted(capture.history().size(), "launch", "launches"), " of ",
      Counted(kernels.size(), "kernel"), ", ", Grouped(captured), " captured");
  if (fallbacks > 0) {
    absl::StrAppend(&text, ", ", Grouped(fallbacks), " fell back to the host");
  }
  if (std::ranges::any_of(capture.devices(), &pb::Device::simulated)) {
    absl::StrAppend(&text, ", simulated");
  }
  return text;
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
