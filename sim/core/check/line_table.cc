#include "sim/core/check/line_table.h"

#include <elfutils/libdw.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace omprr::sim {
namespace {

bool IsSystemFile(std::string_view path) {
  return absl::StrContains(path, "/usr/include/") ||
         absl::StrContains(path, "/include/c++/") ||
         absl::StrContains(path, "/lib/clang/");
}

}  // namespace

LineTable LineTable::Read(std::string elf) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> file(
      elf_memory(elf.data(), elf.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      file == nullptr ? nullptr
                      : dwarf_begin_elf(file.get(), DWARF_C_READ, nullptr),
      dwarf_end);
  std::vector<std::string> files;
  std::map<const char*, uint32_t> indexes;
  std::vector<Row> rows;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  for (Dwarf_Off offset = 0;
       dwarf != nullptr &&
       dwarf_next_lines(dwarf.get(), offset, &offset, &unit, nullptr, nullptr,
                        &lines, &count) == 0;) {
    for (size_t i = 0; i < count; ++i) {
      Dwarf_Line* line = dwarf_onesrcline(lines, i);
      const char* name = dwarf_linesrc(line, nullptr, nullptr);
      const auto [index, is_new] = indexes.try_emplace(name, files.size());
      if (is_new) files.emplace_back(name == nullptr ? "" : name);
      Row row = {.file = index->second};
      int number = 0;
      dwarf_lineaddr(line, &row.address);
      dwarf_lineno(line, &number);
      dwarf_lineendsequence(line, &row.ends_sequence);
      row.line = number;
      rows.push_back(row);
    }
  }
  return {std::move(files), std::move(rows)};
}

LineTable::LineTable(std::vector<std::string> files, std::vector<Row> rows)
    : files_(std::move(files)) {
  // Of several rows at one address, the last holds.
  std::multimap<std::pair<uint64_t, bool>, Row> sorted;
  for (const Row& row : rows)
    sorted.emplace(std::pair(row.address, !row.ends_sequence), row);
  for (const auto& [key, row] : sorted) rows_.push_back(row);
}

checks::Place LineTable::PlaceAt(uint64_t address) const {
  const auto after =
      std::ranges::upper_bound(rows_, address, {}, &Row::address);
  checks::Place in_header;
  for (auto row = after; row != rows_.begin() && !(--row)->ends_sequence;) {
    if (row->line == 0) continue;
    checks::Place place = {files_[row->file], row->line, row + 1 != after};
    if (!IsSystemFile(place.file)) return place;
    if (in_header.line == 0) in_header = std::move(place);
  }
  return in_header;
}

void AddUse(checks::Place place, std::vector<checks::Place>& uses) {
  constexpr size_t kMostUses = 8;
  if (place.line != 0 && !place.is_near && uses.size() < kMostUses &&
      std::ranges::count(uses, place.line, &checks::Place::line) == 0)
    uses.push_back(std::move(place));
}

checks::Place PlaceOfFault(const checks::Place& own,
                           const std::vector<checks::Place>& uses,
                           std::string_view kernel) {
  const auto is_statement = [&](const checks::Place& place) {
    return place.line != 0 && !place.is_near &&
           !kernel.ends_with(absl::StrCat("_l", place.line));
  };
  const auto use = std::ranges::find_if(uses, is_statement);
  return is_statement(own) || use == uses.end() ? own : *use;
}

std::string Describe(const checks::Place& place) {
  if (place.line == 0) return "";
  return absl::StrCat(place.is_near ? "near " : "",
                      place.file.substr(place.file.rfind('/') + 1), ":",
                      place.line);
}

}  // namespace omprr::sim
