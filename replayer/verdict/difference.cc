#include "replayer/verdict/difference.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/vector/loops.h"
#include "formats/storage/chunk.h"

namespace omprr {
namespace {

using Kind = pb::Difference::Kind;

constexpr uint64_t kMostRoundingUlp = 64;
constexpr uint64_t kMostSlices = 128;
constexpr int kMagnitudeOfZero = -1000;

uint64_t Bits(std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof(bits)));
  return bits;
}

bool IsFloat(const Type& type) {
  return type.kind == Type::Kind::kFloat &&
         (type.size == sizeof(float) || type.size == sizeof(double));
}

// Of a float or a double.
double Number(std::string_view bytes) {
  return bytes.size() == sizeof(float) ? Load<float>(bytes)
                                       : Load<double>(bytes);
}

int64_t SignExtended(std::string_view bytes) {
  const int unused_bits = 64 - 8 * static_cast<int>(bytes.size());
  return static_cast<int64_t>(Bits(bytes) << unused_bits) >> unused_bits;
}

long double Integer(const Type& type, std::string_view bytes) {
  return type.kind == Type::Kind::kSigned
             ? static_cast<long double>(SignExtended(bytes))
             : Bits(bytes);
}

// The shortest text that reads back as the same value.
template <typename Float>
std::string Shortest(std::string_view bytes) {
  char text[32];
  return {text,
          std::to_chars(text, text + sizeof(text), Load<Float>(bytes)).ptr};
}

// Calls `visit(field, from)` for each NaN or infinity, until it returns false.
void ForEachNonFinite(const Type& type, int64_t start, std::string_view bytes,
                      auto visit) {
  // The high half of such a double has these bits set too.
  constexpr uint32_t kFloatExponent = 0x7f800000;
  for (size_t at = -start & 3; at + sizeof(uint32_t) <= bytes.size();
       at += sizeof(uint32_t)) {
    at += Loops().find_bits(&bytes[at], bytes.size() - at, kFloatExponent);
    if (at == bytes.size()) break;
    const Field field = FieldAt(type, start + at);
    const size_t from = field.offset - start;
    if (field.type == nullptr || !IsFloat(*field.type) ||
        !Fits(from, field.type->size, bytes.size()) ||
        std::isfinite(Number(bytes.substr(from, field.type->size))))
      continue;
    if (!visit(field, from)) return;
    at = from + field.type->size - sizeof(uint32_t);
  }
}

template <typename Float>
double LargestFinite(std::string_view bytes) {
  Float largest = 0;
  for (size_t at = 0; at + sizeof(Float) <= bytes.size(); at += sizeof(Float)) {
    const Float magnitude = std::abs(Load<Float>(&bytes[at]));
    if (magnitude > largest && std::isfinite(magnitude)) largest = magnitude;
  }
  return largest;
}

}  // namespace

std::string Decimal(const Type& type, std::string_view bytes) {
  if (bytes.size() > sizeof(uint64_t)) return "";
  switch (type.kind) {
    case Type::Kind::kFloat:
      if (bytes.size() == sizeof(float)) return Shortest<float>(bytes);
      return bytes.size() == sizeof(double) ? Shortest<double>(bytes) : "";
    case Type::Kind::kSigned:
      return absl::StrCat(SignExtended(bytes));
    case Type::Kind::kUnsigned:
      return absl::StrCat(Bits(bytes));
    default:
      return "";
  }
}

std::optional<uint64_t> UlpDistance(std::string_view a, std::string_view b) {
  if ((a.size() != sizeof(float) && a.size() != sizeof(double)) ||
      std::isnan(Number(a)) || std::isnan(Number(b))) {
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

std::optional<int64_t> FindNewNonFinite(const Type& type, int64_t start,
                                        std::string_view before,
                                        std::string_view after) {
  std::optional<int64_t> found;
  ForEachNonFinite(type, start, after, [&](const Field& field, size_t from) {
    if (before.empty() ||
        std::isfinite(Number(before.substr(from, field.type->size))))
      found = field.element;
    return !found.has_value();
  });
  return found;
}

uint64_t CountNonFinite(const Type& type, int64_t start,
                        std::string_view bytes) {
  uint64_t count = 0;
  ForEachNonFinite(type, start, bytes,
                   [&](const Field&, size_t) { return ++count > 0; });
  return count;
}

DifferenceFinder::DifferenceFinder(std::string name, Shape shape, uint64_t size,
                                   Tolerance tolerance)
    : shape_(shape), size_(size), tolerance_(tolerance) {
  difference_.set_variable(std::move(name));
  if (shape.type == nullptr) return;
  difference_.set_type(ElementOf(*shape.type).name);
  if (!shape.type->is_fortran) return;
  difference_.set_is_fortran_array(shape.type->kind == Type::Kind::kArray);
  difference_.set_is_fortran_scalar(!difference_.is_fortran_array());
  for (const auto& [lower, extent] : shape.type->dimensions) {
    difference_.add_bounds(lower);
    difference_.add_bounds(extent);
  }
}

std::string ElementName(const pb::Difference& difference, int64_t index,
                        std::string_view path) {
  Type type = {.is_fortran = difference.is_fortran_array() ||
                             difference.is_fortran_scalar()};
  if (difference.is_fortran_array()) type.kind = Type::Kind::kArray;
  for (int i = 1; i < difference.bounds_size(); i += 2)
    type.dimensions.push_back({difference.bounds(i - 1), difference.bounds(i)});
  return absl::StrCat(difference.variable(), Subscript(type, index), path);
}

void DifferenceFinder::Compare(uint64_t offset, std::string_view recorded,
                               std::string_view replayed) {
  const int64_t start = static_cast<int64_t>(offset) - shape_.origin;
  if (const Type* element =
          shape_.type == nullptr ? nullptr : &ElementOf(*shape_.type);
      element != nullptr && IsFloat(*element) &&
      start % static_cast<int64_t>(element->size) == 0) {
    scale_ = std::max(scale_, element->size == sizeof(float)
                                  ? LargestFinite<float>(recorded)
                                  : LargestFinite<double>(recorded));
  }
  for (size_t at = 0; at < recorded.size(); ++at) {
    if (start + static_cast<int64_t>(at) < counted_until_) continue;
    if (recorded[at] == replayed[at]) {
      at += Loops().find_difference(&recorded[at], &replayed[at],
                                    recorded.size() - at);
      if (at == recorded.size()) break;
    }
    const int64_t position = start + static_cast<int64_t>(at);

    Field field = shape_.type == nullptr
                      ? Field{.offset = position, .element = position}
                      : FieldAt(*shape_.type, position);
    const bool is_padding =
        (field.type == nullptr || field.type->size > kWordSize) &&
        ((recorded[at] ^ replayed[at]) & shape_.ValueBitsAt(offset + at)) == 0;
    if (is_padding) field = {.offset = position, .element = field.element};
    size_t size = field.type == nullptr ? 1 : field.type->size;
    counted_until_ = field.offset + size;
    size_t from = field.offset - start;
    // A value that straddles two pieces is counted, but taken as a byte.
    if (field.offset < start || !Fits(from, size, recorded.size())) {
      field.type = nullptr;
      from = at;
      size = 1;
    }
    const size_t other = field.other_part.value_or(0) - start;
    const bool is_complex = field.other_part.has_value() &&
                            field.type != nullptr && IsFloat(*field.type) &&
                            Fits(other, size, recorded.size());
    Count({position, field, recorded.substr(from, size),
           replayed.substr(from, size), is_padding,
           is_complex ? Number(recorded.substr(other, size)) : 0});
  }
}

void DifferenceFinder::Count(const Value& value) {
  const Field& field = value.field;
  const auto path = [&] {
    return shape_.type == nullptr
               ? ""
               : FieldAt(*shape_.type, value.position, /*with_path=*/true).path;
  };
  // Padding must not stand in for the values that differ too.
  const bool has_values = difference_.has_fingerprint();
  if (value.is_padding && has_values) return;
  if (!value.is_padding && !has_values) {
    difference_.clear_count();
    difference_.clear_position_map();
  }
  if (!value.is_padding) {
    difference_.set_fingerprint(Fingerprint(value));
    imbalance_ += Hash64(value.recorded) - Hash64(value.replayed);
  }
  if (difference_.count() == 0) {
    difference_.set_first_index(field.element);
    difference_.set_first_offset(field.offset);
    difference_.set_first_path(path());
    difference_.set_recorded(FormatValue(field.type, value.recorded));
    difference_.set_replayed(FormatValue(field.type, value.replayed));
    const uint64_t stride =
        shape_.type == nullptr
            ? 1
            : std::max<uint64_t>(ElementOf(*shape_.type).size, 1);
    difference_.set_lowest_index(-shape_.origin / static_cast<int64_t>(stride));
    difference_.set_element_count(std::max<uint64_t>(size_ / stride, 1));
    difference_.mutable_position_map()->Resize(
        std::min(difference_.element_count(), kMostSlices), 0);
  }
  difference_.set_count(difference_.count() + 1);
  auto& slices = *difference_.mutable_position_map();
  ++slices[static_cast<uint64_t>(value.position + shape_.origin) *
           slices.size() / size_];

  bool is_tolerated = false;
  std::pair<Kind, double> weight = {pb::Difference::GROSS, 0};
  if (shape_.type == nullptr) {
    weight.first = pb::Difference::UNTYPED;
  } else if (value.is_padding) {
    weight.first = pb::Difference::PADDING;
    is_tolerated = true;
  } else if (field.type != nullptr && IsFloat(*field.type)) {
    weight = WeighFloat(value, is_tolerated);
  } else if (field.type != nullptr && field.type->is_number() &&
             value.recorded.size() <= kWordSize) {
    weight.second = std::abs(Integer(*field.type, value.recorded) -
                             Integer(*field.type, value.replayed));
    difference_.set_max_absolute_error(
        std::max(difference_.max_absolute_error(), weight.second));
  }
  difference_.set_beyond_tolerance(difference_.beyond_tolerance() +
                                   !is_tolerated);
  const bool is_finite = weight.first != pb::Difference::NAN_BITS &&
                         weight.second != HUGE_VAL && field.type != nullptr &&
                         IsFloat(*field.type);
  if (!is_finite && !value.is_padding)
    difference_.set_other_count(difference_.other_count() + 1);
  if (!is_tolerated && !is_finite) spreads_.back().emplace();
  if (weight <= worst_) return;
  worst_ = weight;
  difference_.set_kind(weight.first);
  difference_.set_worst_index(field.element);
  difference_.set_worst_path(path());
  difference_.set_worst_recorded(FormatValue(field.type, value.recorded));
  difference_.set_worst_replayed(FormatValue(field.type, value.replayed));
}

std::pair<Kind, double> DifferenceFinder::WeighFloat(const Value& value,
                                                     bool& is_tolerated) {
  const double a = Number(value.recorded);
  const double b = Number(value.replayed);
  if (std::isfinite(a) && !std::isfinite(b) &&
      !difference_.has_first_non_finite_index()) {
    difference_.set_first_non_finite_index(value.field.element);
  }
  if (std::isnan(a) && std::isnan(b)) {
    is_tolerated = tolerance_.nans_equal;
    return {pb::Difference::NAN_BITS, 0};
  }
  // No tolerance stretches from a number to an infinity or a NaN.
  if (!std::isfinite(a) || !std::isfinite(b)) {
    difference_.set_non_finite_count(difference_.non_finite_count() + 1);
    return {pb::Difference::GROSS, HUGE_VAL};
  }

  uint64_t ulp = *UlpDistance(value.recorded, value.replayed);
  const double absolute = std::abs(a - b);
  double larger = std::max(std::abs(a), std::abs(b));
  // A complex number's error is measured against its modulus.
  const double other_part =
      std::isfinite(value.other_part) ? std::abs(value.other_part) : 0;
  if (other_part > larger) {
    const int digits =
        value.recorded.size() == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG;
    ulp = std::min<long double>(
        ulp,
        std::ceil(std::ldexp(absolute, digits - 1 - std::ilogb(other_part))));
  }
  if (other_part > 0) larger = std::hypot(larger, other_part);
  const double relative = larger == 0 ? 0 : absolute / larger;
  const double size = std::max(std::abs(a), other_part);
  scale_ = std::max(scale_, size);
  double& error = errors_by_magnitude_[size == 0 ? kMagnitudeOfZero
                                                 : std::ilogb(size) >> 2];
  error = std::max(error, absolute);
  difference_.set_max_ulp(std::max(difference_.max_ulp(), ulp));
  difference_.set_max_absolute_error(
      std::max(difference_.max_absolute_error(), absolute));
  difference_.set_max_relative_error(
      std::max(difference_.max_relative_error(), relative));
  auto& histogram = *difference_.mutable_ulp_histogram();
  const int bits = std::bit_width(ulp);
  if (histogram.size() <= bits) histogram.Resize(bits + 1, 0);
  ++histogram[bits];
  const auto within = [](auto error, const auto& limit) {
    return limit.has_value() && error <= *limit;
  };
  const bool covered[] = {within(ulp, tolerance_.ulp),
                          within(absolute, tolerance_.absolute),
                          within(relative, tolerance_.relative)};
  const bool* group = std::ranges::find(covered, true);
  is_tolerated = group != std::end(covered);
  std::optional<pb::Evidence::Spread>& spread = spreads_[group - covered];
  if (!spread.has_value()) spread.emplace();
  spread->set_ulp(std::max(spread->ulp(), ulp));
  spread->set_absolute(std::max(spread->absolute(), absolute));
  spread->set_relative(std::max(spread->relative(), relative));

  const double least_normal =
      value.recorded.size() == sizeof(float) ? FLT_MIN : DBL_MIN;
  Kind kind = ulp <= kMostRoundingUlp ? pb::Difference::ROUNDING
                                      : pb::Difference::GROSS;
  if (a == 0 || b == 0) {
    if (larger < least_normal) kind = pb::Difference::FLUSHED_SUBNORMAL;
    if (larger == 0) kind = pb::Difference::SIGN_OF_ZERO;
  }
  return {kind, ulp};
}

uint64_t DifferenceFinder::Fingerprint(const Value& value) const {
  // The longest number is a long double.
  struct {
    uint64_t earlier;
    int64_t offset;
    char bytes[16];
  } state = {difference_.fingerprint(), value.field.offset, {}};
  value.replayed.copy(state.bytes, sizeof(state.bytes));
  if (value.replayed.size() == 1 || value.replayed.size() > kWordSize) {
    for (size_t i = 0; i < std::min(value.replayed.size(), sizeof(state.bytes));
         ++i)
      state.bytes[i] &=
          shape_.ValueBitsAt(value.field.offset + shape_.origin + i);
  }
  return Hash64(AsBytes(state));
}

std::optional<pb::Difference> DifferenceFinder::result() const {
  if (difference_.count() == 0) return std::nullopt;
  pb::Difference difference = difference_;
  if (difference.has_max_ulp()) difference.set_scale(scale_);
  // Bytes of unknown values could be in another order by chance.
  difference.set_is_permutation(shape_.type != nullptr &&
                                difference.has_fingerprint() &&
                                imbalance_ == 0);
  for (const auto& [magnitude, absolute] : errors_by_magnitude_) {
    pb::Difference::Error& error = *difference.add_errors_by_magnitude();
    error.set_magnitude(magnitude);
    error.set_absolute(absolute);
  }
  for (const std::optional<pb::Evidence::Spread>& spread : spreads_) {
    if (!spread.has_value()) continue;
    *difference.add_spreads() = *spread;
    difference.mutable_spreads()->rbegin()->set_variable(difference.variable());
  }
  return difference;
}

}  // namespace omprr
