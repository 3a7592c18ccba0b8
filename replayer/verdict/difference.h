#ifndef OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_
#define OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/image/type.h"
#include "replayer/verdict/allowance.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// How the bytes of a region are to be read.
struct Shape {
  // Of its elements. Null if it is unknown.
  const Type* type = nullptr;
  // Where element 0 lies in the region.
  int64_t origin = 0;
  // The type describes all of the region, so what it calls padding is padding.
  bool is_exact = false;

  uint8_t ValueBitsAt(uint64_t offset) const {
    return is_exact ? ValueBits(*type, offset - origin) : 0xff;
  }
  // Of the number or pointer there, if it is known.
  const Type* TypeAt(uint64_t offset) const {
    return type == nullptr ? nullptr : FieldAt(*type, offset - origin).type;
  }
};

// Sums up how one variable differs, a piece at a time.
class DifferenceFinder {
 public:
  DifferenceFinder(std::string name, Shape shape, uint64_t size,
                   Tolerance tolerance = {});

  // The pieces have one length, and come by increasing offset.
  void Compare(uint64_t offset, std::string_view recorded,
               std::string_view replayed);

  // Absent if every bit was the same.
  std::optional<pb::Difference> result() const;

 private:
  // One differing value, at `position` from element 0.
  struct Value {
    int64_t position;
    Field field;
    std::string_view recorded;
    std::string_view replayed;
    bool is_padding;
    // That of the recorded number, if it is complex.
    double other_part;
  };

  void Count(const Value& value);
  // Returns the value's kind, and how far off it is among others of that kind.
  std::pair<pb::Difference::Kind, double> WeighFloat(const Value& value,
                                                     bool& is_tolerated);

  // That of the values so far, and this one.
  uint64_t Fingerprint(const Value& value) const;

  Shape shape_;
  // For the values that each of the three limits covers, for those that none
  // does, and for those that none could.
  std::array<std::optional<pb::Evidence::Spread>, 5> spreads_;
  uint64_t size_;
  Tolerance tolerance_;
  int64_t counted_until_ = INT64_MIN;
  std::pair<pb::Difference::Kind, double> worst_ = {pb::Difference::PADDING,
                                                    -1};
  double scale_ = 0;
  std::map<int, double> errors_by_magnitude_;
  // The sum of the recorded values' hashes, less that of the replayed ones.
  uint64_t imbalance_ = 0;
  pb::Difference difference_;
};

// "cells[17].x", or "cells(2,3)%x".
std::string ElementName(const pb::Difference& difference, int64_t index,
                        std::string_view path = "");

// The first element that is a NaN or an infinity in `after`, and was finite in
// `before`, which may be empty. The pieces start at `start` from element 0.
std::optional<int64_t> FindNewNonFinite(const Type& type, int64_t start,
                                        std::string_view before,
                                        std::string_view after);

uint64_t CountNonFinite(const Type& type, int64_t start,
                        std::string_view bytes);

// How many representable values apart two floats or doubles are. Absent for a
// NaN, or another size.
std::optional<uint64_t> UlpDistance(std::string_view a, std::string_view b);

// The shortest text that reads back as the same number. Empty for other types.
std::string Decimal(const Type& type, std::string_view bytes);

// In decimal, then in hex: "0.5 (0x3f000000)". Only in hex without a type.
std::string FormatValue(const Type* type, std::string_view bytes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_
