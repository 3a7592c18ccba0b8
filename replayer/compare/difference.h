#ifndef OMPRR_REPLAYER_COMPARE_DIFFERENCE_H_
#define OMPRR_REPLAYER_COMPARE_DIFFERENCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/type.h"
#include "replayer/replay.pb.h"

namespace omprr {

// Sums up how one variable differs, a piece at a time.
class DifferenceFinder {
 public:
  // `type` is that of its elements, or null. Element 0 is at offset `origin`.
  DifferenceFinder(std::string name, const Type* type, int64_t origin);

  // The pieces have one length, and come by increasing offset.
  void Compare(uint64_t offset, std::string_view recorded,
               std::string_view replayed);

  // Absent if every bit was the same.
  std::optional<pb::Difference> result() const;

 private:
  void DescribeFirst(int64_t offset, std::string_view recorded,
                     std::string_view replayed);

  const Type* type_;
  int64_t origin_;
  int64_t counted_until_ = INT64_MIN;
  pb::Difference difference_;
};

// How many representable values apart two floats or doubles are. Absent for a
// NaN, or another size.
std::optional<uint64_t> UlpDistance(std::string_view a, std::string_view b);

// In decimal, then in hex: "0.5 (0x3f000000)". Only in hex without a type.
std::string FormatValue(const Type* type, std::string_view bytes);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_DIFFERENCE_H_
