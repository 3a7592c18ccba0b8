#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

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

int ReportDamage(const HistoryReader& capture, int exit_status) {
  const absl::Status damage = capture.damage();
  return damage.ok() ? exit_status : Fail(damage, kExitBadInput);
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  widths_.resize(headings.size());
  AddRow(std::move(headings));
}

void Table::AddRow(std::vector<std::string> cells,
                   std::vector<Colour> colours) {
  Fit(cells);
  rows_.emplace_back(std::move(cells), std::move(colours));
}

void Table::Print() const {
  for (const auto& [cells, colours] : rows_) PrintRow(cells, colours);
}

void Table::Fit(const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    widths_[i] = std::max(widths_[i], Printable(cells[i]).size());
  }
}

void Table::PrintRow(const std::vector<std::string>& cells,
                     const std::vector<Colour>& colours) const {
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string text = Printable(cells[i]);
    const std::string padding(widths_[i] - std::min(widths_[i], text.size()),
                              ' ');
    const std::string cell =
        i < colours.size() ? Coloured(text, colours[i]) : text;
    absl::StrAppend(&line, right_aligned_[i] ? padding : cell,
                    right_aligned_[i] ? cell : padding, "  ");
  }
  absl::StripTrailingAsciiWhitespace(&line);
  std::puts(line.c_str());
}

std::string DescribeHistory(const HistoryReader& capture) {
  const pb::Index::Totals& totals = capture.totals();
  std::string text =
      absl::StrCat(Counted(totals.launches(), "launch", "launches"), " of ",
                   Counted(totals.kernels(), "kernel"), ", ",
                   Grouped(totals.captured()), " captured");
  if (totals.hashed() > 0)
    absl::StrAppend(&text, ", ", Grouped(totals.hashed()), " hashed");
  if (totals.host_fallbacks() > 0) {
    absl::StrAppend(&text, ", ", Grouped(totals.host_fallbacks()),
                    " fell back to the host");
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
