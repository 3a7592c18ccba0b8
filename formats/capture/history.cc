#include "formats/capture/history.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace omprr {
namespace {

const pb::Outputs::Change* FindChange(const pb::Outputs& outputs,
                                      uint32_t region) {
  const auto change = std::partition_point(
      outputs.changes().begin(), outputs.changes().end(),
      [&](const pb::Outputs::Change& c) { return c.region() < region; });
  return change != outputs.changes().end() && change->region() == region
             ? &*change
             : nullptr;
}

}  // namespace

std::vector<pb::Caveat> HistoryEntry::caveats() const {
  std::vector<pb::Caveat> all(launch.caveats().begin(), launch.caveats().end());
  if (completion.has_value()) {
    all.insert(all.end(), completion->caveats().begin(),
               completion->caveats().end());
  }
  return all;
}

bool IsInHostMemory(const pb::Region& region) {
  return region.has_place() && region.place() != pb::Region::DEVICE_HEAP;
}

bool IsOrdinaryHostMemory(const pb::Region& region) {
  return IsInHostMemory(region) && region.place() != pb::Region::DRIVER_SHARED;
}

uint64_t TotalSize(const pb::Inputs& inputs) {
  uint64_t bytes = 0;
  for (const pb::Region& region : inputs.regions())
    bytes += region.contents().size();
  return bytes;
}

bool IsChanged(const pb::Outputs& outputs, uint32_t region) {
  return FindChange(outputs, region) != nullptr;
}

const pb::Contents& ContentsAfter(const pb::Inputs& inputs,
                                  const pb::Outputs& outputs, uint32_t region) {
  const pb::Outputs::Change* change = FindChange(outputs, region);
  return change != nullptr ? change->contents()
                           : inputs.regions(region).contents();
}

bool IsOpenMpVariable(std::string_view assignment) {
  return assignment.starts_with("OMP_") || assignment.starts_with("KMP_") ||
         assignment.starts_with("LIBOMP");
}

std::string_view OriginName(pb::Launch::Origin origin) {
  switch (origin) {
    case pb::Launch::SEEN:
      return "seen";
    case pb::Launch::RECORDED:
      return "recorded";
    case pb::Launch::HASHED:
      return "hashed";
    case pb::Launch::REPLAYED:
      return "replayed";
    case pb::Launch::IMPORTED:
      return "imported";
  }
  return "unknown";
}

std::string_view VerdictName(pb::Verdict verdict) {
  switch (verdict) {
    case pb::IDENTICAL:
      return "identical";
    case pb::WITHIN_TOLERANCE:
      return "within_tolerance";
    case pb::DIFFERENT:
      return "different";
    case pb::NONDETERMINISTIC:
      return "nondeterministic";
    case pb::FAILED:
      return "failed";
    case pb::INCOMPLETE:
      return "incomplete";
    case pb::SKIPPED:
      return "skipped";
  }
  return "unknown";
}

std::string_view CaveatName(pb::Caveat::Kind kind) {
  switch (kind) {
    case pb::Caveat::UNIFIED_MEMORY:
      return "unified_memory";
    case pb::Caveat::HOST_POINTER:
      return "host_pointer";
    case pb::Caveat::DEVICE_HEAP:
      return "device_heap";
    case pb::Caveat::HIDDEN_STATE:
      return "hidden_state";
    case pb::Caveat::OVERLAPPED:
      return "overlapped";
    case pb::Caveat::MISSING_INPUT:
      return "missing_input";
    case pb::Caveat::MISSING_OUTPUT:
      return "missing_output";
    case pb::Caveat::UNSEEN_ALLOCATIONS:
      return "unseen_allocations";
  }
  return "unknown";
}

std::string DescribeCaveat(const pb::Caveat& caveat) {
  const std::string& subject = caveat.subject();
  switch (caveat.kind()) {
    case pb::Caveat::UNIFIED_MEMORY:
      return absl::StrCat("under unified shared memory, ", subject,
                          " stays in host memory, which was not captured");
    case pb::Caveat::HOST_POINTER:
      return absl::StrCat(subject,
                          " holds a pointer to host memory that is not mapped");
    case pb::Caveat::DEVICE_HEAP:
      return absl::StrCat(subject,
                          " holds a pointer that may lead into the device "
                          "heap, which is not captured");
    case pb::Caveat::HIDDEN_STATE:
      return absl::StrCat("the image has state that could not be captured: ",
                          subject);
    case pb::Caveat::OVERLAPPED:
      return "other device work ran at the same time, and may have changed "
             "the captured memory";
    case pb::Caveat::MISSING_INPUT:
    case pb::Caveat::MISSING_OUTPUT:
      return absl::StrCat("the imported recording lacks ", subject);
    case pb::Caveat::UNSEEN_ALLOCATIONS:
      return absl::StrCat("the recorder could not see device memory after ",
                          subject, ", so the capture may lack some");
  }
  return "unknown";
}

}  // namespace omprr
