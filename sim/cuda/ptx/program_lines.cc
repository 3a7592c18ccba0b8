// The part of Program that finds lines.

#include <algorithm>
#include <set>

#include "sim/core/check/line_table.h"
#include "sim/cuda/ptx/program.h"

namespace omprr::sim::ptx {
namespace {

using Registers = std::set<std::string_view>;

bool Names(const OperandSyntax& operand, const Registers& registers) {
  return registers.contains(operand.name) ||
         std::ranges::any_of(operand.elements, [&](const OperandSyntax& each) {
           return registers.contains(each.name);
         });
}

void AddResults(const Statement& statement, Registers& registers) {
  if (statement.operands.empty() ||
      statement.operands[0].kind == OperandSyntax::kAddress)
    return;
  registers.insert(statement.operands[0].name);
  for (const OperandSyntax& each : statement.operands[0].elements)
    registers.insert(each.name);
  registers.erase("");
}

}  // namespace

checks::Place Program::PlaceOf(const Statement& statement) const {
  if (locator_ == nullptr) return {};
  for (size_t unit = 0; unit < sources_.size(); ++unit) {
    const std::string& text = sources_[unit];
    const size_t offset = reinterpret_cast<uintptr_t>(statement.text.begin()) -
                          reinterpret_cast<uintptr_t>(text.data());
    if (offset >= text.size()) continue;
    const auto [known, is_new] = line_ends_.try_emplace(unit);
    std::vector<size_t>& ends = known->second;
    for (size_t at = 0; is_new && at < text.size(); ++at) {
      if (text[at] == '\n') ends.push_back(at);
    }
    return locator_(unit,
                    std::ranges::lower_bound(ends, offset) - ends.begin() + 1);
  }
  return {};
}

std::vector<checks::Place> Program::UsesOf(
    const Instruction& instruction) const {
  std::vector<checks::Place> uses;
  for (const Function& function : functions_) {
    if (function.syntax == nullptr) continue;
    const std::vector<Statement>& statements = function.syntax->statements;
    const size_t index = (reinterpret_cast<uintptr_t>(instruction.source) -
                          reinterpret_cast<uintptr_t>(statements.data())) /
                         sizeof(Statement);
    if (index >= statements.size()) continue;
    Registers derived;
    AddResults(statements[index], derived);
    const size_t end =
        std::min(statements.size(), index + checks::kFarthestUse);
    for (size_t i = index + 1; i < end; ++i) {
      const Statement& later = statements[i];
      if (std::ranges::none_of(later.operands, [&](const auto& operand) {
            return Names(operand, derived);
          }))
        continue;
      AddUse(PlaceOf(later), uses);
      AddResults(later, derived);
    }
  }
  return uses;
}

}  // namespace omprr::sim::ptx
