#include "formats/containers/bitcode_types.h"

#include <algorithm>
#include <bit>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"

namespace omprr {
namespace {

constexpr uint64_t kMostBits = uint64_t{1} << 50;

enum Code : uint8_t {
  kCount = 1,
  kFloat = 3,
  kDouble = 4,
  kInteger = 7,
  kHalf = 10,
  kArray = 11,
  kVector = 12,
  kX87 = 13,
  kQuad = 14,
  kAnonymousStruct = 18,
  kStructName = 19,
  kNamedStruct = 20,
  kBrainFloat = 23,
  kPointer = 25,
};

// In bits.
struct Shape {
  uint64_t width;
  uint64_t alignment;

  uint64_t size() const { return RoundUp(width, alignment); }
};
using Shapes = std::vector<std::optional<Shape>>;

class DataLayout {
 public:
  // "e-p3:32:32-i64:64-v16:16"
  explicit DataLayout(std::string_view text) {
    for (const std::string_view rule :
         absl::StrSplit(text, '-', absl::SkipEmpty())) {
      std::vector<uint32_t> numbers;
      for (const std::string_view field : absl::StrSplit(rule.substr(1), ':')) {
        uint32_t number = 0;
        numbers.push_back(absl::SimpleAtoi(field, &number) ? number : 0);
      }
      numbers.resize(3);
      if (rule[0] == 'p') {
        pointers_[numbers[0]] = {numbers[1], std::max(numbers[2], 8U)};
      } else {
        alignments_[rule[0]][numbers[0]] = std::max(numbers[1], 8U);
      }
    }
  }

  Shape Pointer(uint64_t address_space) const {
    return pointers_.at(pointers_.contains(address_space) ? address_space : 0);
  }

  // One that has no rule takes the next wider one's, or else the widest's.
  Shape Integer(uint64_t width) const {
    const auto& rules = alignments_.at('i');
    const auto wider = rules.lower_bound(width);
    return {width,
            wider == rules.end() ? rules.rbegin()->second : wider->second};
  }

  // `kind` is 'f' or 'v'.
  Shape FloatOrVector(char kind, uint64_t width) const {
    const auto& rules = alignments_.at(kind);
    const auto rule = rules.find(width);
    return {width, rule != rules.end()
                       ? rule->second
                       : std::bit_ceil(std::max<uint64_t>(width, 8))};
  }

 private:
  std::map<uint64_t, Shape> pointers_ = {{0, {64, 64}}};
  std::map<char, std::map<uint64_t, uint64_t>> alignments_ = {
      {'i', {{8, 8}, {16, 16}, {32, 32}, {64, 32}}}, {'f', {}}, {'v', {}}};
};

// A type's parts come before it.
std::optional<Shape> Part(const Shapes& earlier, uint64_t id) {
  return id < earlier.size() ? earlier[id] : std::nullopt;
}

std::optional<Shape> StructShape(const std::vector<uint64_t>& operands,
                                 const Shapes& earlier) {
  const bool is_packed = operands[0] != 0;
  Shape shape = {0, 8};
  for (size_t i = 1; i < operands.size(); ++i) {
    const std::optional<Shape> member = Part(earlier, operands[i]);
    if (!member.has_value() || shape.width > kMostBits) return std::nullopt;
    const uint64_t alignment = is_packed ? 8 : member->alignment;
    shape.width = RoundUp(shape.width, alignment) + member->size();
    shape.alignment = std::max(shape.alignment, alignment);
  }
  return shape;
}

std::optional<Shape> ShapeOf(const BitcodeTypes::Definition& type,
                             const DataLayout& layout, const Shapes& earlier) {
  const std::vector<uint64_t>& operands = type.operands;
  switch (type.code) {
    case kHalf:
    case kBrainFloat:
      return layout.FloatOrVector('f', 16);
    case kFloat:
      return layout.FloatOrVector('f', 32);
    case kDouble:
      return layout.FloatOrVector('f', 64);
    case kX87:
      return layout.FloatOrVector('f', 80);
    case kQuad:
      return layout.FloatOrVector('f', 128);
    default:
      if (operands.empty()) return std::nullopt;
  }
  switch (type.code) {
    case kInteger:
      return layout.Integer(operands[0]);
    case kPointer:
      return layout.Pointer(operands[0]);
    case kAnonymousStruct:
    case kNamedStruct:
      return StructShape(operands, earlier);
    case kArray:
    case kVector: {
      const std::optional<Shape> element =
          operands.size() == 2 ? Part(earlier, operands[1]) : std::nullopt;
      if (!element.has_value() ||
          operands[0] > kMostBits / std::max<uint64_t>(element->size(), 1)) {
        return std::nullopt;
      }
      return type.code == kArray
                 ? Shape{operands[0] * element->size(), element->alignment}
                 : layout.FloatOrVector('v', operands[0] * element->width);
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

void BitcodeTypes::Add(const bitstream::Record& record) {
  if (record.code == kCount || record.code == kStructName) return;
  Definition& type = types_.emplace_back(Definition{record.code});
  for (const bitstream::Operand& operand : record.operands) {
    type.operands.push_back(operand.value);
  }
}

std::vector<std::optional<uint64_t>> BitcodeTypes::Sizes(
    std::string_view data_layout) const {
  const DataLayout layout(data_layout);
  Shapes shapes;
  std::vector<std::optional<uint64_t>> sizes;
  for (const Definition& type : types_) {
    std::optional<Shape> shape = ShapeOf(type, layout, shapes);
    if (shape.has_value() && shape->width > kMostBits) shape.reset();
    shapes.push_back(shape);
    sizes.emplace_back();
    if (shape.has_value()) sizes.back() = shape->size() / 8;
  }
  return sizes;
}

}  // namespace omprr
