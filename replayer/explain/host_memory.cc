#include "replayer/explain/host_memory.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "formats/capture/history.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// A variable in host memory that came out otherwise.
std::optional<std::string> HostDifference(const RecordedLaunch& launch,
                                          const pb::Run& run) {
  std::set<std::string_view> on_host;
  for (int i = 0; i < launch.inputs.regions_size(); ++i) {
    if (IsInHostMemory(launch.inputs.regions(i)))
      on_host.insert(launch.variables[i].name);
  }
  for (const pb::Difference& difference : run.differences()) {
    if (difference.beyond_tolerance() > 0 &&
        on_host.contains(difference.variable()))
      return difference.variable();
  }
  return std::nullopt;
}

// Nothing that is known could change a result.
bool IsAsRecorded(const Rig& rig, const pb::Device& recorded) {
  return rig.plan.is_recorded_code &&
         rig.device.simulated() == recorded.simulated() &&
         std::ranges::equal(rig.device.facts(), recorded.facts(), {},
                            &pb::Device::Fact::value, &pb::Device::Fact::value);
}

}  // namespace

std::optional<Evidence> UnknownBounds(const RecordedLaunch& launch,
                                      int region) {
  if (region < 0 ||
      launch.inputs.regions(region).place() != pb::Region::HOST_PIECE ||
      !launch.entry->completion.has_value())
    return std::nullopt;
  return Evidence{pb::HOST_BOUNDS_UNKNOWN,
                  absl::StrCat("the kernel goes outside what was captured of ",
                               launch.variables[region].name,
                               ", whose bounds in host memory were not known; "
                               "map the whole variable, or if it is on the "
                               "heap, record with --host-memory always")};
}

std::optional<Evidence> UnfreeableObject(const Subject& subject,
                                         const Attempt& attempt) {
  const RecordedLaunch& launch = subject.launch;
  const auto object = std::ranges::find_if(
      launch.inputs.regions(), [](const pb::Region& region) {
        return region.place() == pb::Region::DEVICE_HEAP && !region.is_new();
      });
  // On the CPU, only a call from inside a library gets past the replay.
  if (object == launch.inputs.regions().end() || !launch.outputs.has_value() ||
      attempt.run.ok() || !attempt.placement.has_value() ||
      absl::IsDeadlineExceeded(attempt.run.status()) ||
      (IsCpu(subject.rig.device.backend()) &&
       !subject.rig.plan.is_recorded_build))
    return std::nullopt;
  return Evidence{
      pb::DEVICE_HEAP,
      absl::StrCat(
          "the kernel failed, and may have tried to free ",
          launch.variables[object - launch.inputs.regions().begin()].name,
          ", which this replay could not put in the device heap")};
}

std::optional<Evidence> HostInterference(const Subject& subject,
                                         const Attempt& attempt, bool may_run) {
  const RecordedLaunch& launch = subject.launch;
  if (!HostDifference(launch, *attempt.run).has_value()) return std::nullopt;
  const Rig* rig = may_run ? subject.recorded_code() : nullptr;
  pb::Request request;
  request.set_divert(true);
  const Attempt control = rig == nullptr ? Attempt() : rig->Run(request);
  const pb::Run& run = control.is_clean() ? *control.run : *attempt.run;
  std::optional<std::string> variable;
  if (run.has_unrepeated_host_change()) {
    variable = run.unrepeated_host_change();
  } else if (control.is_clean() && IsAsRecorded(*rig, *launch.device)) {
    variable = HostDifference(launch, run);
  }
  if (!variable.has_value()) return std::nullopt;
  return Evidence{
      pb::HOST_INTERFERENCE,
      absl::StrCat(*variable,
                   " lies in host memory, and changed during the recording in "
                   "a way that ",
                   control.is_clean() ? "the recorded code" : "this run",
                   " does not repeat; another thread may have written to it")};
}

std::optional<Evidence> UnmappedMemoryRemark(const RecordedLaunch& launch) {
  const auto region =
      std::ranges::find_if(launch.inputs.regions(), IsOrdinaryHostMemory);
  if (launch.has_unified_memory || region == launch.inputs.regions().end())
    return std::nullopt;
  return Evidence{
      pb::REMARK,
      absl::StrCat(
          launch.variables[region - launch.inputs.regions().begin()].name,
          " is host memory that is not mapped. The replay has a copy, but the "
          "program can use it only "
          "on a device that reaches the host's memory")};
}

}  // namespace omprr
