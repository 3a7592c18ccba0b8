#include "formats/capture/losses.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace omprr {
namespace {

constexpr size_t kMostKept = 1000;
constexpr size_t kMostRangesNamed = 20;

}  // namespace

void Losses::AddDamage(const absl::Status& damage) {
  if (!damage.ok() && damage_.size() < kMostKept &&
      known_damage_.emplace(damage.message()).second) {
    damage_.emplace_back(damage.message());
  }
}

std::string Losses::DescribeLaunches() const {
  if (launches_.empty()) return "";
  std::vector<std::string> ranges;
  auto at = launches_.begin();
  while (at != launches_.end() && ranges.size() < kMostRangesNamed) {
    const uint64_t first = *at;
    uint64_t last = first;
    while (++at != launches_.end() && *at == last + 1) ++last;
    ranges.push_back(first == last ? absl::StrCat(first)
                                   : absl::StrCat(first, "-", last));
  }
  if (at != launches_.end()) {
    ranges.emplace_back("and more");
  }
  const bool is_one = launches_.size() == 1;
  return absl::StrCat(is_one ? "launch " : "launches ",
                      absl::StrJoin(ranges, ", "),
                      is_one ? " is lost" : " are lost");
}

absl::Status Losses::Summary() const {
  if (damage_.empty()) return absl::OkStatus();
  std::string message = damage_[0];
  if (damage_.size() > 1) {
    absl::StrAppend(&message, ", and in ",
                    damage_.size() == kMostKept ? "at least " : "",
                    Counted(damage_.size() - 1, "more place"));
  }
  if (!launches_.empty()) absl::StrAppend(&message, "; ", DescribeLaunches());
  return absl::DataLossError(message);
}

}  // namespace omprr
