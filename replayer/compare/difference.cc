#include "replayer/compare/difference.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"

namespace omprr {
namespace {

uint64_t Bits(std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof(bits)));
  return bits;
}

bool IsNan(std::string_view bytes) {
  return bytes.size() == sizeof(float) ? std::isnan(Load<float>(bytes.data()))
                                       : std::isnan(Load<double>(bytes.data()));
}

// The shortest text that reads back as the same value.
template <typename Float>
std::string Shortest(std::string_view bytes) {
  char text[32];
  return {
      text,
      std::to_chars(text, text + sizeof(text), Load<Float>(bytes.data())).ptr};
}

std::string Decimal(const Type& type, std::string_view bytes) {
  if (bytes.size() > sizeof(uint64_t)) return "";
  const int unused_bits = 64 - 8 * static_cast<int>(bytes.size());
  switch (type.kind) {
    case Type::Kind::kFloat:
      if (bytes.size() == sizeof(float)) return Shortest<float>(bytes);
      return bytes.size() == sizeof(double) ? Shortest<double>(bytes) : "";
    case Type::Kind::kSigned:
      return absl::StrCat(static_cast<int64_t>(Bits(bytes) << unused_bits) >>
                          unused_bits);
    case Type::Kind::kUnsigned:
      return absl::StrCat(Bits(bytes));
    default:
      return "";
  }
}

}  // namespace

std::optional<uint64_t> UlpDistance(std::string_view a, std::string_view b) {
  if ((a.size() != sizeof(float) && a.size() != sizeof(double)) || IsNan(a) ||
      IsNan(b)) {
    return std::nullopt;
  }
  const uint64_t sign = uint64_t{1} << (8 * a.size() - 1);
  const uint64_t x = Bits(a) & ~sign;
  const uint64_t y = Bits(b) & ~sign;
  if (((Bits(a) ^ Bits(b)) & sign) != 0) return x + y;
  return std::max(x, y) - std::min(x, y);
}

std::string FormatValue(const Type* type, std::string_view bytes) {
  std::string hex = absl::StrCat(
      "0x", absl::BytesToHexString(std::string(bytes.rbegin(), bytes.rend())));
  const std::string decimal = type == nullptr ? "" : Decimal(*type, bytes);
  return decimal.empty() ? hex : absl::StrCat(decimal, " (", hex, ")");
}

DifferenceFinder::DifferenceFinder(std::string name, const Type* type,
                                   int64_t origin)
    : type_(type), origin_(origin) {
  difference_.set_variable(std::move(name));
  difference_.set_kind(pb::Difference::PADDING);
  if (type != nullptr) difference_.set_type(ElementOf(*type).name);
}

void DifferenceFinder::Compare(uint64_t offset, std::string_view recorded,
                               std::string_view replayed) {
  const int64_t start = static_cast<int64_t>(offset) - origin_;
  for (size_t at = 0; at < recorded.size(); ++at) {
    const int64_t position = start + static_cast<int64_t>(at);
    if (recorded[at] == replayed[at] || position < counted_until_) continue;

    const Field field = type_ == nullptr ? Field{.offset = position}
                                         : FieldAt(*type_, position);
    const int64_t size = field.type == nullptr ? 1 : field.type->size;
    counted_until_ = field.offset + size;
    // A value that straddles two pieces is counted, but shown as a byte.
    const bool is_whole = field.offset >= start &&
                          Fits(field.offset - start, size, recorded.size());
    const size_t from = is_whole ? field.offset - start : at;
    const std::string_view old_value =
        recorded.substr(from, is_whole ? size : 1);
    const std::string_view new_value = replayed.substr(from, old_value.size());

    if (difference_.count() == 0) DescribeFirst(position, old_value, new_value);
    difference_.set_count(difference_.count() + 1);
    if (!field.is_padding) difference_.set_kind(pb::Difference::GROSS);
    if (field.type != nullptr && field.type->kind == Type::Kind::kFloat) {
      if (const auto ulp = UlpDistance(old_value, new_value)) {
        difference_.set_max_ulp(std::max(difference_.max_ulp(), *ulp));
      }
    }
  }
}

void DifferenceFinder::DescribeFirst(int64_t offset, std::string_view recorded,
                                     std::string_view replayed) {
  const Field field = type_ == nullptr
                          ? Field{.offset = offset, .element = offset}
                          : FieldAt(*type_, offset, /*with_path=*/true);
  const Type* type =
      field.type != nullptr && field.type->size == recorded.size() ? field.type
                                                                   : nullptr;
  difference_.set_first_index(field.element);
  difference_.set_first_offset(field.offset);
  difference_.set_first_path(field.path);
  difference_.set_recorded(FormatValue(type, recorded));
  difference_.set_replayed(FormatValue(type, replayed));
}

std::optional<pb::Difference> DifferenceFinder::result() const {
  if (difference_.count() == 0) return std::nullopt;
  return difference_;
}

}  // namespace omprr
