#include "sim/hsa/isa/division_guess.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/match.h"

namespace omprr::sim::hsa {
namespace {

using Next = absl::FunctionRef<std::optional<Instruction>()>;

constexpr int kLongestSearch = 200;

// Just below 2^32 and 2^64. An integer division scales its guess by one.
constexpr uint64_t kIntegerScales[] = {0x4f7ffffe, 0x5f7ffffc};

bool Overlap(const Operand& a, const Operand& b) {
  return a.is_vector() && b.is_vector() && a.index < b.index + b.count &&
         b.index < a.index + a.count;
}

bool Same(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.index == b.index && a.count == b.count &&
         a.constant == b.constant;
}

bool Reads(const Instruction& instruction, const Operand& value) {
  const auto overlaps = [&](const Operand& source) {
    return Overlap(source, value);
  };
  return std::ranges::any_of(instruction.sources, overlaps) ||
         std::ranges::any_of(instruction.high_sources, overlaps) ||
         overlaps(instruction.address);
}

// Whether what follows may run elsewhere, in other lanes or on other registers.
bool EndsStraightCode(const Instruction& instruction) {
  constexpr std::string_view kSigns[] = {
      "branch", "pc_b64", "s_call", "endpgm", "exec", "gpr_idx", "v_cmpx"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) {
    return absl::StrContains(instruction.text, sign);
  });
}

bool ScalesForIntegerDivision(const Instruction& instruction) {
  return instruction.text.starts_with("v_mul_f32_e32 ") &&
         std::ranges::count(kIntegerScales, instruction.sources[0].constant) >
             0;
}

// Fast maths may share the reciprocal, so every use of it must be seen.
bool OnlyDividesIntegers(const Operand& reciprocal, Next next) {
  bool divides = false;
  for (int i = 0; i < kLongestSearch; ++i) {
    const std::optional<Instruction> instruction = next();
    if (!instruction || EndsStraightCode(*instruction)) return false;
    if (Reads(*instruction, reciprocal)) {
      if (!ScalesForIntegerDivision(*instruction)) return false;
      divides = true;
    }
    if (Overlap(instruction->destination, reciprocal)) {
      return divides && instruction->destination.field.whole() &&
             !instruction->permutes;
    }
  }
  return false;
}

// Only a correctly rounded division has a use for a scaled denominator.
std::optional<uint64_t> FindReciprocalOf(const Operand& scaled, Next next) {
  for (int i = 0; i < kLongestSearch; ++i) {
    const std::optional<Instruction> instruction = next();
    if (!instruction || EndsStraightCode(*instruction)) break;
    if (instruction->text.starts_with("v_rcp_f") &&
        Same(instruction->sources[0], scaled)) {
      return instruction->pc;
    }
    if (Overlap(instruction->destination, scaled)) break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> FindDivisionGuess(const Instruction& first, Next next) {
  if (first.text.starts_with("v_div_scale_") &&
      Same(first.sources[0], first.sources[1])) {
    return FindReciprocalOf(first.destination, next);
  }
  if (first.text.starts_with("v_rcp_") &&
      OnlyDividesIntegers(first.destination, next)) {
    return first.pc;
  }
  return std::nullopt;
}

}  // namespace omprr::sim::hsa
