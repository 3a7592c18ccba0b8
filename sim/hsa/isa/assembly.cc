#include "sim/hsa/isa/assembly.h"

#include <bit>
#include <charconv>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "sim/core/ieee.h"

namespace omprr::sim::hsa {
namespace {

using Kind = Operand::Kind;

bool Unwrap(std::string_view& text, std::string_view open,
            std::string_view close) {
  std::string_view inner = text;
  if (!absl::ConsumePrefix(&inner, open) ||
      !absl::ConsumeSuffix(&inner, close)) {
    return false;
  }
  text = inner;
  return true;
}

// The length of the first word. Brackets may hold spaces and commas.
size_t WordLength(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (depth == 0 && (text[i] == ' ' || text[i] == ',')) return i;
  }
  return text.size();
}

Operand Constant(uint64_t bits) {
  return {.kind = Kind::kConstant, .constant = bits};
}

std::optional<Operand> SpecialRegister(std::string_view name) {
  constexpr uint64_t kApertureLimit = 0xffffffff;
  if (name == "m0") return Operand::Scalar(kM0, 1);
  if (name == "src_shared_base") return Constant(kSharedAperture);
  if (name == "src_private_base") return Constant(kPrivateAperture);
  if (name == "src_shared_limit") {
    return Constant(kSharedAperture + kApertureLimit);
  }
  if (name == "src_private_limit") {
    return Constant(kPrivateAperture + kApertureLimit);
  }
  const bool high = absl::ConsumeSuffix(&name, "_hi");
  const int count = high || absl::ConsumeSuffix(&name, "_lo") ? 1 : 2;
  if (name == "vcc") return Operand::Scalar(kVcc + high, count);
  if (name == "exec") return Operand::Scalar(kExec + high, count);
  if (name == "xnack_mask") return Operand::Scalar(kXnackMask + high, count);
  if (name == "flat_scratch") {
    return Operand::Scalar(kFlatScratch + high, count);
  }
  return std::nullopt;
}

// "s4", "v[2:3]" or "a0".
std::optional<Operand> NumberedRegister(std::string_view text) {
  const char file = text.front();
  if (file != 's' && file != 'v' && file != 'a') return std::nullopt;
  text.remove_prefix(1);
  Unwrap(text, "[", "]");
  const size_t colon = text.find(':');
  int first = 0;
  int last = 0;
  if (!absl::SimpleAtoi(text.substr(0, colon), &first) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &last)) {
    return std::nullopt;
  }
  Operand operand = Operand::Scalar(first, last - first + 1);
  if (file != 's') operand.kind = Kind::kVector;
  if (file == 'a') operand.index += kFirstAccumulator;
  return operand;
}

uint64_t FloatConstant(double value, Type type) {
  if (IsWide(type) || type == Type::kMask) {
    return std::bit_cast<uint64_t>(value);
  }
  if (type == Type::kHalf) {
    return ieee::Narrow16(value, ieee::Format16::kHalf,
                          ieee::Rounding::kNearestEven);
  }
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

// A 32-bit literal is the upper half of a double, and the lower of an integer.
uint64_t Literal(uint64_t bits, Type type) {
  if (bits > UINT32_MAX) return bits;
  if (type == Type::kDouble) return bits << 32;
  if (type == Type::kSignedInt64) return int64_t{static_cast<int32_t>(bits)};
  return bits;
}

}  // namespace

Assembly::Assembly(std::string_view line) {
  mnemonic_ = line.substr(0, WordLength(line));
  line.remove_prefix(mnemonic_.size());
  for (const char* encoding : {"_e32", "_e64", "_sdwa", "_dpp"}) {
    absl::ConsumeSuffix(&mnemonic_, encoding);
  }
  // Operands come first and are joined by commas.
  while (!line.empty()) {
    const bool is_operand =
        absl::ConsumePrefix(&line, ",") || operands_.empty();
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const std::string_view word = line.substr(0, WordLength(line));
    line.remove_prefix(word.size());
    if (!word.empty()) (is_operand ? operands_ : modifiers_).push_back(word);
  }
}

std::string_view Assembly::TakeOperandText() {
  if (operands_left() > 0) return operands_[next_operand_++];
  Reject("a missing operand");
  return "0";
}

Operand Assembly::TakeOperand(Type type) {
  std::string_view text = TakeOperandText();
  if (text == "off") return {};
  const bool sign_extend = Unwrap(text, "sext(", ")");
  const bool is_number = text.size() > 1 && absl::ascii_isdigit(text[1]);
  const bool negate = Unwrap(text, "neg(", ")") ||
                      (!is_number && absl::ConsumePrefix(&text, "-"));
  const bool absolute = Unwrap(text, "|", "|");
  Operand operand = ParseValue(text, type);
  operand.sign_extend = sign_extend;
  operand.negate = negate;
  operand.absolute = absolute;
  return operand;
}

Operand Assembly::TakeRegister(Kind kind) {
  const Operand operand = TakeOperand();
  if (operand.kind != kind) Reject(operands_[next_operand_ - 1]);
  return operand;
}

Operand Assembly::ParseValue(std::string_view text, Type type) {
  if (auto operand = NumberedRegister(text)) return *operand;
  if (auto operand = SpecialRegister(text)) return *operand;
  if (double value = 0;
      absl::StrContains(text, '.') && absl::SimpleAtod(text, &value)) {
    return Constant(FloatConstant(value, type));
  }
  // The disassembler prints literals in hexadecimal, inline integers in
  // decimal.
  const uint64_t bits = Number(text);
  return Constant(text.starts_with("0x") ? Literal(bits, type) : bits);
}

int64_t Assembly::Number(std::string_view text) {
  std::string_view digits = text;
  const bool negative = absl::ConsumePrefix(&digits, "-");
  const int base = absl::ConsumePrefix(&digits, "0x") ? 16 : 10;
  uint64_t value = 0;
  const auto parsed =
      std::from_chars(digits.begin(), digits.end(), value, base);
  if (parsed.ec != std::errc() || parsed.ptr != digits.end()) Reject(text);
  return static_cast<int64_t>(negative ? -value : value);
}

bool Assembly::TakeFlag(std::string_view name) {
  return std::erase(modifiers_, name) > 0;
}

std::optional<std::string_view> Assembly::TakeText(std::string_view name) {
  for (auto it = modifiers_.begin(); it != modifiers_.end(); ++it) {
    std::string_view value = *it;
    if (absl::ConsumePrefix(&value, name) && absl::ConsumePrefix(&value, ":")) {
      modifiers_.erase(it);
      return value;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> Assembly::TakeNumber(std::string_view name) {
  const std::optional<std::string_view> text = TakeText(name);
  return text ? std::optional(Number(*text)) : std::nullopt;
}

std::vector<int> Assembly::TakeList(std::string_view name) {
  std::vector<int> list;
  if (std::optional<std::string_view> text = TakeText(name)) {
    Unwrap(*text, "[", "]");
    for (const std::string_view item : absl::StrSplit(*text, ',')) {
      list.push_back(Number(item));
    }
  }
  return list;
}

void Assembly::Reject(std::string_view piece) {
  if (rejected_.empty()) rejected_ = piece;
}

void Assembly::IgnoreRest() {
  next_operand_ = operands_.size();
  modifiers_.clear();
}

absl::Status Assembly::Finish() const {
  std::string_view piece = rejected_;
  if (piece.empty() && operands_left() > 0) piece = operands_[next_operand_];
  if (piece.empty() && !modifiers_.empty()) piece = modifiers_.front();
  if (piece.empty()) return absl::OkStatus();
  return absl::UnimplementedError(absl::StrCat(
      "the simulator does not implement ", mnemonic_, " with ", piece));
}

}  // namespace omprr::sim::hsa
