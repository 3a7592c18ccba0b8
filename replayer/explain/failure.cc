#include "replayer/explain/failure.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/bytes.h"
#include "base/text.h"
#include "replayer/explain/host_memory.h"
#include "replayer/run/diversion.h"

namespace omprr {
namespace {

uint64_t Distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

// 0 inside the region.
uint64_t DistanceTo(const RecordedLaunch& launch, const Attempt& attempt,
                    int region) {
  const uint64_t address = *attempt.bad_address;
  const uint64_t begin = attempt.placement->addresses(region);
  const uint64_t end = begin + launch.inputs.regions(region).contents().size();
  return address < begin ? begin - address : address - std::min(address, end);
}

int NearestRegion(const RecordedLaunch& launch, const Attempt& attempt) {
  int nearest = -1;
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    if (attempt.placement->addresses(i) != 0 &&
        (nearest < 0 || DistanceTo(launch, attempt, i) <
                            DistanceTo(launch, attempt, nearest))) {
      nearest = i;
    }
  }
  return nearest;
}

// The region that the bad address moved with.
int BaseRegion(const RecordedLaunch& launch, const Attempt& a,
               const Attempt& b) {
  if (!b.bad_address.has_value()) return -1;
  int base = -1;
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    const uint64_t moved =
        a.placement->addresses(i) - b.placement->addresses(i);
    if (moved != 0 && moved == *a.bad_address - *b.bad_address &&
        (base < 0 || DistanceTo(launch, a, i) < DistanceTo(launch, a, base))) {
      base = i;
    }
  }
  return base;
}

std::string Describe(const RecordedLaunch& launch, const Attempt& attempt,
                     int region) {
  const uint64_t address = *attempt.bad_address;
  if (address < kPageSize) {
    return absl::StrCat(HexAddress(address), ", through a null pointer");
  }
  if (region < 0) return HexAddress(address);
  const uint64_t distance = DistanceTo(launch, attempt, region);
  const uint64_t begin = attempt.placement->addresses(region);
  std::string where;
  if (address < begin) {
    where = absl::StrCat(Counted(distance, "byte"), " before the start of ");
  } else if (address - begin <
             launch.inputs.regions(region).contents().size()) {
    where = "inside ";
  } else {
    where = absl::StrCat(distance == 0 ? "just" : Counted(distance, "byte"),
                         " past the end of ");
  }
  return absl::StrCat(HexAddress(address), ", ", where,
                      launch.variables[region].name);
}

// "0x7f00, 8 bytes past the end of y"
std::string DescribeBadAddress(const RecordedLaunch& launch,
                               const Attempt& attempt, const Attempt& other) {
  if (const int base = BaseRegion(launch, attempt, other); base >= 0)
    return Describe(launch, attempt, base);
  // A loop that runs off the end stops sooner where the variables lie apart.
  const Attempt& clearer =
      other.request.relocate() && other.bad_address.has_value() ? other
                                                                : attempt;
  return Describe(launch, clearer, NearestRegion(launch, clearer));
}

int RecordedRegionAt(const RecordedLaunch& launch, uint64_t address) {
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    const pb::Region& region = launch.inputs.regions(i);
    if (address - region.address() < region.contents().size()) return i;
  }
  return -1;
}

// Where a diverted pointer would have led the recorded kernel.
std::optional<uint64_t> DivertedAccess(const RecordedLaunch& launch,
                                       const Attempt& attempt) {
  if (!attempt.bad_address.has_value() || !attempt.request.divert())
    return std::nullopt;
  return Diversion(launch.inputs).Original(*attempt.bad_address);
}

const pb::ForeignPointer& NearestPointer(const RecordedLaunch& launch,
                                         uint64_t address) {
  return *std::ranges::min_element(launch.inputs.foreign_pointers(), {},
                                   [&](const pb::ForeignPointer& pointer) {
                                     return Distance(pointer.value(), address);
                                   });
}

// A small number of unknown type is not diverted. But a run with its memory
// moved has nothing at that address either.
std::optional<uint64_t> UndivertedAccess(const RecordedLaunch& launch,
                                         const Attempt& attempt) {
  const uint64_t address = attempt.bad_address.value_or(0);
  const bool is_foreign =
      (!attempt.request.divert() || address < kLowestDistinctAddress) &&
      RecordedRegionAt(launch, address) < 0 &&
      std::ranges::any_of(
          launch.inputs.foreign_pointers(),
          [&](const pb::ForeignPointer& pointer) {
            return pointer.mapping_begin() <= address &&
                   address < pointer.mapping_end();
          });
  return is_foreign && (attempt.request.relocate() || !attempt.run.ok())
             ? std::optional(address)
             : std::nullopt;
}

std::string PlaceOfFault(const Attempt& attempt) {
  return attempt.fault_place.empty() ? ""
                                     : "; the line is " + attempt.fault_place;
}

// For a driver that does not say what the kernel touched.
std::optional<Evidence> SuspectedPointer(const RecordedLaunch& launch,
                                         const Attempt& attempt) {
  if (!launch.entry->completion.has_value()) return std::nullopt;
  for (const pb::Caveat& caveat : launch.entry->launch.caveats()) {
    const bool is_heap = caveat.kind() == pb::Caveat::DEVICE_HEAP;
    if ((is_heap || caveat.kind() == pb::Caveat::HOST_POINTER) &&
        (caveat.is_parameter() || launch.MayHoldAddress(caveat.subject()))) {
      return Evidence{
          is_heap ? pb::DEVICE_HEAP : pb::HOST_POINTER_SUSPECTED,
          absl::StrCat(
              DescribeCaveat(caveat),
              ", and the driver does not tell whether that is the cause; ",
              attempt.run.status().message())};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<pb::Request::Anchor> FindAnchor(const RecordedLaunch& launch,
                                              const Attempt& attempt) {
  const std::optional<uint64_t> address = DivertedAccess(launch, attempt);
  const int region =
      address.has_value() ? RecordedRegionAt(launch, *address) : -1;
  if (region < 0) return std::nullopt;
  const pb::ForeignPointer* nearest = nullptr;
  for (const pb::ForeignPointer& pointer : launch.inputs.foreign_pointers()) {
    if (std::ranges::count(attempt.request.anchors(), pointer.value(),
                           &pb::Request::Anchor::value) == 0 &&
        (nearest == nullptr || Distance(pointer.value(), *address) <
                                   Distance(nearest->value(), *address))) {
      nearest = &pointer;
    }
  }
  if (nearest == nullptr) return std::nullopt;
  pb::Request::Anchor anchor;
  anchor.set_value(nearest->value());
  anchor.set_region(region);
  return anchor;
}

bool FaultedSomewhere(const Attempt& attempt) {
  return !attempt.bad_address.has_value() &&
         absl::IsInternal(attempt.run.status());
}

Evidence FaultsOnlyIfDiverted(const RecordedLaunch& launch,
                              std::string_view who) {
  std::set<std::string> holders;
  for (const pb::ForeignPointer& pointer : launch.inputs.foreign_pointers())
    holders.insert(pointer.holder());
  return {
      pb::HOST_POINTER_SUSPECTED,
      absl::StrCat(
          who, " faults when the pointers to memory that is not captured, in ",
          absl::StrJoin(holders, " and "),
          ", are made invalid, so it may follow one; the driver does not tell "
          "which")};
}

std::optional<Evidence> MissingMemory(const RecordedLaunch& launch,
                                      const Attempt& attempt,
                                      std::string_view who) {
  if (attempt.is_clean() || !attempt.placement.has_value()) return std::nullopt;
  if (FaultedSomewhere(attempt)) return SuspectedPointer(launch, attempt);
  if (!attempt.bad_address.has_value()) return std::nullopt;
  std::optional<uint64_t> address = DivertedAccess(launch, attempt);
  if (!address.has_value()) address = UndivertedAccess(launch, attempt);
  if (!address.has_value()) {
    const int nearest = NearestRegion(launch, attempt);
    return nearest >= 0 && DistanceTo(launch, attempt, nearest) <= kPageSize
               ? UnknownBounds(launch, nearest)
               : std::nullopt;
  }

  const pb::ForeignPointer& pointer = NearestPointer(launch, *address);
  const std::string access =
      absl::StrCat(who, " follows a pointer in ", pointer.holder(), " to ",
                   HexAddress(*address), ", in ");
  const std::string place = PlaceOfFault(attempt);
  if (pointer.nearby_begin() <= *address && *address < pointer.nearby_end()) {
    return Evidence{
        pb::UNCAPTURED_ALLOCATION,
        access +
            "a device allocation that the pointer itself lies outside of, as a "
            "1-based one does; record with --all-memory" +
            place};
  }
  const auto lacks = [&](pb::Reason reason, std::string_view memory) {
    return Evidence{
        reason, absl::StrCat(access, memory, "; the capture does not hold that",
                             reason == pb::HOST_POINTER_FOLLOWED &&
                                     !launch.has_unified_memory
                                 ? " (see record --host-memory)"
                                 : "",
                             place)};
  };
  if (launch.has_unified_memory)
    return lacks(pb::HOST_POINTER_FOLLOWED,
                 "host memory, under unified shared memory");
  const bool may_be_heap = std::ranges::any_of(
      launch.entry->launch.caveats(), [&](const pb::Caveat& caveat) {
        return caveat.kind() == pb::Caveat::DEVICE_HEAP &&
               caveat.subject() == pointer.holder();
      });
  return may_be_heap
             ? lacks(pb::DEVICE_HEAP,
                     "the device heap, or host memory that is not mapped")
             : lacks(pb::HOST_POINTER_FOLLOWED,
                     "host memory that is not mapped");
}

Evidence DescribeFailure(const Subject& subject, const Attempt& attempt,
                         const Attempt& other) {
  const absl::Status& status = attempt.run.status();
  if (absl::IsDataLoss(status))
    return {pb::DAMAGED_FILE, std::string(status.message())};
  if (!attempt.placement.has_value()) {
    if (absl::IsDeadlineExceeded(status))
      return {pb::DEVICE_ERROR, "timeout: the image did not finish loading"};
    return {pb::DEVICE_ERROR,
            attempt.death.has_value()
                ? "loading the launch ended in " + attempt.death->Describe()
                : std::string(status.message())};
  }
  Evidence evidence = {pb::FAULT};
  if (absl::IsDeadlineExceeded(status)) {
    evidence = {
        pb::TIMEOUT,
        absl::StrCat("timeout: the kernel did not finish in ",
                     subject.rig.timeout.count(), " s (see --timeout)")};
  } else if (!attempt.bad_address.has_value()) {
    evidence.text =
        attempt.death.has_value()
            ? "the kernel ended its process with " + attempt.death->Describe()
            : std::string(status.message());
  } else if (const std::string place =
                 DescribeBadAddress(subject.launch, attempt, other);
             status.ok()) {
    evidence = {pb::STRAY_WRITE,
                "the kernel wrote outside its variables, at " + place};
  } else {
    evidence.text =
        attempt.death.has_value()
            ? absl::StrCat(attempt.death->Describe(), " at ", place)
            : absl::StrCat(status.message(), "; the access was at ", place);
  }
  evidence.text += PlaceOfFault(attempt);
  if (!subject.launch.entry->completion.has_value())
    evidence.text += "; the recorded launch did not finish either";
  return evidence;
}

}  // namespace omprr
