#include "replayer/run/launch_checks.h"

#include "base/status_macros.h"
#include "formats/capture/history.h"
#include "replayer/run/suspect_bytes.h"

namespace omprr {
namespace {

using Kind = checks::Sighting::Kind;

void Convert(const checks::Access& access, pb::Finding::Access& message) {
  using enum checks::Access::Kind;
  message.set_writes(access.kind == kWrite || access.kind == kAtomicWrite);
  message.set_is_atomic(access.kind == kAtomicRead ||
                        access.kind == kAtomicWrite);
  message.set_may_be_atomic(access.may_be_atomic);
  message.set_team(access.team);
  message.set_thread(access.thread);
  if (access.place.line == 0) return;
  message.set_file(access.place.file);
  message.set_line(access.place.line);
  message.set_is_near(access.place.is_near);
}

}  // namespace

absl::StatusOr<std::unique_ptr<LaunchChecks>> LaunchChecks::Start(
    const StagedLaunch& launch) {
  if (!launch.request.check().watches()) return nullptr;
  std::unique_ptr<LaunchChecks> checks(new LaunchChecks(launch));
  for (int i = 0; i < launch.plan.inputs().regions_size(); ++i)
    RETURN_IF_ERROR(checks->AddRegion(i));
  std::vector<checks::Range>& vacant = checks->session_.vacant;
  for (const auto& [address, gap] : launch.addresses.memory().gaps())
    vacant.push_back({address, gap.size});
  for (LoadedCode* image : launch.images) {
    for (const ImageLayout::Margin& margin : image->layout().margins) {
      if (margin.is_vacant && image->base().has_value())
        vacant.push_back({*image->base() + margin.value, margin.size});
    }
  }
  launch.device.Check(&checks->session_);
  return checks;
}

absl::Status LaunchChecks::AddRegion(int index) {
  checks::Variable& variable = session_.variables.emplace_back();
  variable.address = launch_.addresses.Of(index);
  if (variable.address == 0) return absl::OkStatus();
  const pb::Region& region = launch_.region(index);
  variable.size = region.contents().size();
  variable.has_neighbours = region.kind() == pb::Region::GLOBAL &&
                            launch_.images[region.image()]->base().has_value();
  ASSIGN_OR_RETURN(variable.marks, MarksOf(launch_, index));
  RETURN_IF_ERROR(AddSuspect(index, checks::kUnwritten, Kind::kUnwrittenRead));
  RETURN_IF_ERROR(AddSuspect(index, checks::kStale, Kind::kStaleRead));
  return AddSuspect(index, checks::kDropped, Kind::kUnreadWrite);
}

absl::Status LaunchChecks::AddSuspect(int index, checks::Mark mark, Kind kind) {
  const checks::Variable& variable = session_.variables[index];
  const pb::Inputs& inputs = launch_.plan.inputs();
  std::string before;
  std::string_view after;
  for (uint64_t at = 0; at < variable.marks.size(); ++at) {
    // Only a byte that the kernel changed can be lost.
    if (mark == checks::kDropped && at % kChunkSize == 0) {
      ASSIGN_OR_RETURN(before,
                       launch_.chunks.Read(inputs.regions(index).contents(),
                                           at / kChunkSize));
      ASSIGN_OR_RETURN(
          after, launch_.chunks.Read(
                     ContentsAfter(inputs, launch_.plan.expected(), index),
                     at / kChunkSize));
    }
    if ((variable.marks[at] & mark) == 0 ||
        (mark == checks::kDropped &&
         before[at % kChunkSize] == after[at % kChunkSize]))
      continue;
    suspects_.push_back({kind, index, variable.address + at});
    break;
  }
  return absl::OkStatus();
}

absl::StatusOr<pb::Checks> LaunchChecks::Results() const {
  pb::Checks results;
  results.set_was_watched(session_.is_done);
  if (!session_.limit.empty()) results.set_limit(session_.limit);
  for (const checks::Sighting& sighting :
       session_.is_done ? session_.sightings : suspects_) {
    pb::Checks::Sighting& message = *results.add_sightings();
    message.set_kind(static_cast<int>(sighting.kind));
    if (sighting.variable >= 0) message.set_region(sighting.variable);
    message.set_address(sighting.address);
    message.set_count(sighting.count);
    message.mutable_writers_own_lines()->Assign(
        sighting.writers_own_lines.begin(), sighting.writers_own_lines.end());
    if (session_.is_done) Convert(sighting.access, *message.add_accesses());
    if (sighting.kind == Kind::kRace || sighting.kind == Kind::kSameValueRace)
      Convert(sighting.other, *message.add_accesses());
    for (const checks::Access* access : {&sighting.access, &sighting.other}) {
      for (const checks::Place& use : access->uses)
        Convert({.place = use}, *message.add_uses());
    }
    if (sighting.kind == Kind::kStaleRead)
      RETURN_IF_ERROR(AddValues(launch_, message));
  }
  return results;
}

}  // namespace omprr
