#include "replayer/explain/fault_site.h"

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/text.h"

namespace omprr {
namespace {

uint64_t Distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

// 0 inside the region.
uint64_t DistanceTo(const LaunchPlan& plan, const Attempt& attempt,
                    int region) {
  const uint64_t address = *BadAddress(attempt);
  const uint64_t begin = attempt.placement->addresses(region);
  const uint64_t end = begin + plan.inputs.regions(region).contents().size();
  return address < begin ? begin - address : address - std::min(address, end);
}

int NearestRegion(const LaunchPlan& plan, const Attempt& attempt) {
  int nearest = -1;
  for (int i = 0; i < plan.inputs.regions_size(); ++i) {
    if (attempt.placement->addresses(i) != 0 &&
        (nearest < 0 ||
         DistanceTo(plan, attempt, i) < DistanceTo(plan, attempt, nearest))) {
      nearest = i;
    }
  }
  return nearest;
}

// The region that the bad address moved with.
int BaseRegion(const LaunchPlan& plan, const Attempt& a, const Attempt& b) {
  if (!BadAddress(b).has_value()) return -1;
  int base = -1;
  for (int i = 0; i < plan.inputs.regions_size(); ++i) {
    const uint64_t moved =
        a.placement->addresses(i) - b.placement->addresses(i);
    if (moved != 0 && moved == *BadAddress(a) - *BadAddress(b) &&
        (base < 0 || DistanceTo(plan, a, i) < DistanceTo(plan, a, base))) {
      base = i;
    }
  }
  return base;
}

std::string Describe(const LaunchPlan& plan, const Attempt& attempt,
                     int region) {
  const uint64_t address = *BadAddress(attempt);
  if (address < kPageSize) {
    return absl::StrCat(HexAddress(address), ", through a null pointer");
  }
  if (region < 0) return HexAddress(address);
  const uint64_t distance = DistanceTo(plan, attempt, region);
  const uint64_t begin = attempt.placement->addresses(region);
  std::string where;
  if (address < begin) {
    where = absl::StrCat(Counted(distance, "byte"), " before the start of ");
  } else if (address - begin < plan.inputs.regions(region).contents().size()) {
    where = "inside ";
  } else {
    where = absl::StrCat(distance == 0 ? "just" : Counted(distance, "byte"),
                         " past the end of ");
  }
  return absl::StrCat(HexAddress(address), ", ", where,
                      plan.variables[region].name);
}

}  // namespace

std::optional<uint64_t> BadAddress(const Attempt& attempt) {
  if (!attempt.placement.has_value()) return std::nullopt;
  if (attempt.death.has_value()) return attempt.death->address;
  if (attempt.run.ok() && attempt.run->has_stray_write()) {
    return attempt.run->stray_write();
  }
  return std::nullopt;
}

std::string DescribeBadAddress(const LaunchPlan& plan, const Attempt& attempt,
                               const Attempt& other) {
  if (const int base = BaseRegion(plan, attempt, other); base >= 0) {
    return Describe(plan, attempt, base);
  }
  // A loop that runs off the end stops sooner where the variables lie apart.
  const Attempt& clearer =
      other.request.relocate() && BadAddress(other).has_value() ? other
                                                                : attempt;
  return Describe(plan, clearer, NearestRegion(plan, clearer));
}

const pb::ForeignPointer* FollowedPointer(const LaunchPlan& plan,
                                          const Attempt& relocated) {
  const std::optional<uint64_t> address = BadAddress(relocated);
  if (!address.has_value()) return nullptr;
  // At a region's old address, it followed a pointer that was not rewritten.
  for (const pb::Region& region : plan.inputs.regions()) {
    if (*address - region.address() < region.contents().size()) return nullptr;
  }
  const pb::ForeignPointer* nearest = nullptr;
  for (const pb::ForeignPointer& pointer : plan.inputs.foreign_pointers()) {
    if (pointer.mapping_begin() <= *address &&
        *address < pointer.mapping_end() &&
        (nearest == nullptr || Distance(pointer.value(), *address) <
                                   Distance(nearest->value(), *address))) {
      nearest = &pointer;
    }
  }
  return nearest;
}

}  // namespace omprr
