#ifndef OMPRR_SIM_CORE_CHECK_LINE_TABLE_H_
#define OMPRR_SIM_CORE_CHECK_LINE_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/checks/checks.h"

namespace omprr::sim {

// From the addresses of machine code to the lines of the program.
class LineTable {
 public:
  struct Row {
    uint64_t address;
    // An index into files().
    uint32_t file;
    uint32_t line;
    bool ends_sequence;
  };

  // Reads the .debug_line of an ELF file. Without one, it is empty.
  static LineTable Read(std::string elf);

  LineTable(std::vector<std::string> files, std::vector<Row> rows);

  const std::vector<std::string>& files() const { return files_; }
  // By increasing address.
  const std::vector<Row>& rows() const { return rows_; }

  checks::Place PlaceAt(uint64_t address) const;

 private:
  std::vector<std::string> files_;
  std::vector<Row> rows_;
};

// Adds a place to those that a value goes to, unless it is of no more help.
void AddUse(checks::Place place, std::vector<checks::Place>& uses);

// The place to name for a fault. A load that was moved out of its loop has the
// line of the directive, which ends the name of the kernel.
checks::Place PlaceOfFault(const checks::Place& own,
                           const std::vector<checks::Place>& uses,
                           std::string_view kernel);

// "heat.c:12", "near heat.c:12", or "" if it has no line.
std::string Describe(const checks::Place& place);

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_CHECK_LINE_TABLE_H_
