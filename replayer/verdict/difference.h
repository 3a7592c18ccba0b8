#ifndef OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_
#define OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/image/type.h"
#include "replayer/replay.pb.h"

namespace omprr {

// A floating-point value passes if it is within any of these.
struct Tolerance {
  std::optional<uint64_t> ulp;
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<bool> nans_equal;
};

// Sums up how one variable differs, a piece at a time.
class DifferenceFinder {
 public:
  // `type` is that of its elements, or null. Element 0 is at offset `origin` of
  // a region of `size` bytes.
  DifferenceFinder(std::string name, const Type* type, int64_t origin,
                   uint64_t size, Tolerance tolerance = {});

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
  };

  void Count(const Value& value);
  // Returns the value's kind, and how far off it is among others of that kind.
  std::pair<pb::Difference::Kind, double> WeighFloat(const Value& value,
                                                     bool& is_tolerated);

  const Type* type_;
  int64_t origin_;
  uint64_t size_;
  Tolerance tolerance_;
  int64_t counted_until_ = INT64_MIN;
  std::pair<pb::Difference::Kind, double> worst_ = {pb::Difference::PADDING,
                                                    -1};
  pb::Difference difference_;
};

// IDENTICAL, WITHIN_TOLERANCE or DIFFERENT.
template <typename Differences>
pb::Verdict VerdictOf(const Differences& differences) {
  for (const pb::Difference& difference : differences) {
    if (difference.beyond_tolerance() > 0) return pb::DIFFERENT;
  }
  return differences.empty() ? pb::IDENTICAL : pb::WITHIN_TOLERANCE;
}

// The first element that is a NaN or an infinity in `after`, and was finite in
// `before`, which may be empty. The pieces start at `start` from element 0.
std::optional<int64_t> FindNewNonFinite(const Type& type, int64_t start,
                                        std::string_view before,
                                        std::string_view after);

// How many representable values apart two floats or doubles are. Absent for a
// NaN, or another size.
std::optional<uint64_t> UlpDistance(std::string_view a, std::string_view b);

// In decimal, then in hex: "0.5 (0x3f000000)". Only in hex without a type.
std::string FormatValue(const Type* type, std::string_view bytes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_DIFFERENCE_H_
