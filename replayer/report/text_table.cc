#include "replayer/report/text_table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace omprr {

TextTable::TextTable(const Printer& printer, std::vector<std::string> headings)
    : printer_(printer) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  widths_.resize(headings.size());
  AddRow(std::move(headings));
}

void TextTable::AddRow(std::vector<std::string> cells,
                       std::vector<Colour> colours) {
  Fit(cells);
  rows_.emplace_back(std::move(cells), std::move(colours));
}

void TextTable::Print() const {
  for (const auto& [cells, colours] : rows_) PrintRow(cells, colours);
}

void TextTable::Fit(const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    widths_[i] = std::max(widths_[i], Printable(cells[i]).size());
  }
}

void TextTable::PrintRow(const std::vector<std::string>& cells,
                         const std::vector<Colour>& colours) const {
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string text = Printable(cells[i]);
    const std::string padding(widths_[i] - std::min(widths_[i], text.size()),
                              ' ');
    const std::string cell =
        i < colours.size() ? printer_.Coloured(text, colours[i]) : text;
    absl::StrAppend(&line, right_aligned_[i] ? padding : cell,
                    right_aligned_[i] ? cell : padding, "  ");
  }
  absl::StripTrailingAsciiWhitespace(&line);
  printer_.Write(line + "\n");
}

}  // namespace omprr
