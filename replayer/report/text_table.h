#ifndef OMPRR_REPLAYER_REPORT_TEXT_TABLE_H_
#define OMPRR_REPLAYER_REPORT_TEXT_TABLE_H_

#include <string>
#include <utility>
#include <vector>

#include "replayer/report/printer.h"

namespace omprr {

class TextTable {
 public:
  // A heading that starts with '>' aligns its column to the right.
  TextTable(const Printer& printer, std::vector<std::string> headings);

  void AddRow(std::vector<std::string> cells, std::vector<Colour> colours = {});
  void Print() const;

  // For more rows than memory should hold: fit each, Print, then print each.
  void Fit(const std::vector<std::string>& cells);
  void PrintRow(const std::vector<std::string>& cells,
                const std::vector<Colour>& colours = {}) const;

 private:
  const Printer& printer_;
  std::vector<size_t> widths_;
  std::vector<bool> right_aligned_;
  std::vector<std::pair<std::vector<std::string>, std::vector<Colour>>> rows_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_TEXT_TABLE_H_
