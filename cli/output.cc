#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "cli/commands.h"

namespace omprr::cli {

void PrintLine(std::string_view line) { std::puts(Printable(line).c_str()); }

std::string Coloured(std::string_view text, Colour colour) {
  const char* no_colour = std::getenv("NO_COLOR");
  if (colour == Colour::kNone || isatty(STDOUT_FILENO) == 0 ||
      (no_colour != nullptr && *no_colour != '\0')) {
    return std::string(text);
  }
  return absl::StrCat("\x1b[", static_cast<int>(colour), "m", text, "\x1b[0m");
}

void PrintMessage(std::string_view message) {
  std::fflush(stdout);
  std::fprintf(stderr, "omprr: %s\n", Printable(message).c_str());
}

int Fail(const absl::Status& status, int exit_status) {
  PrintMessage(status.message());
  return exit_status;
}

int ReportLaterDamage(const CaptureReader& capture, int exit_status) {
  if (capture.damage().ok()) return exit_status;
  PrintMessage(
      absl::StrCat(capture.damage().message(), "; all that follows is lost"));
  return kExitBadInput;
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  AddRow(std::move(headings));
}

void Table::AddRow(std::vector<std::string> cells,
                   std::vector<Colour> colours) {
  for (std::string& cell : cells) cell = Printable(cell);
  colours.resize(cells.size());
  rows_.push_back({std::move(cells), std::move(colours)});
}

void Table::Print() const {
  std::vector<size_t> widths(right_aligned_.size());
  for (const auto& [row, colours] : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& [row, colours] : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      const std::string cell = Coloured(row[i], colours[i]);
      absl::StrAppend(&line, right_aligned_[i] ? padding : cell,
                      right_aligned_[i] ? cell : padding, "  ");
    }
    absl::StripTrailingAsciiWhitespace(&line);
    std::puts(line.c_str());
  }
}

std::string DescribeHistory(const CaptureReader& capture) {
  std::set<uint32_t> kernels;
  uint64_t captured = 0;
  uint64_t fallbacks = 0;
  uint64_t hashed = 0;
  for (const HistoryEntry& entry : capture.history()) {
    kernels.insert(entry.launch.kernel_id());
    captured += entry.captured();
    fallbacks += entry.host_fallback();
    hashed += entry.launch.origin() == pb::Launch::HASHED;
  }
  std::string text = absl::StrCat(
      Counted(capture.history().size(), "launch", "launches"), " of ",
      Counted(kernels.size(), "kernel"), ", ", Grouped(captured), " captured");
  if (hashed > 0) absl::StrAppend(&text, ", ", Grouped(hashed), " hashed");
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
