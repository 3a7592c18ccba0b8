#include "recorder/intercept/split_launch.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "recorder/intercept/construct.h"

namespace omprr {
namespace {

// The entries that stand for the program's own variables.
int VariableCount(const omp::KernelArgs& arguments) {
  return arguments.count -
         omp::FindKernelAbi(arguments.version)->environment_is_last;
}

}  // namespace

int KernelCall::ParameterCount() const {
  return std::count_if(
      arguments.types, arguments.types + VariableCount(arguments),
      [](int64_t type) { return (type & omp::kMapTargetParameter) != 0; });
}

pb::Clauses KernelCall::Clauses() const {
  pb::Clauses clauses;
  clauses.set_teams(teams == omp::kNoTeams ? teams : arguments.teams[0]);
  clauses.set_threads(arguments.thread_limit[0]);
  if (arguments.trip_count != 0) clauses.set_trip_count(arguments.trip_count);
  if (arguments.dynamic_shared_bytes != 0) {
    clauses.set_dynamic_shared_bytes(arguments.dynamic_shared_bytes);
    if (const uint32_t fallback = omp::SharedFallbackOf(arguments.flags))
      clauses.set_shared_fallback(fallback);
  }
  const uint32_t more[] = {arguments.teams[1], arguments.teams[2],
                           arguments.thread_limit[1],
                           arguments.thread_limit[2]};
  if (std::ranges::max(more) > 1) {
    for (const uint32_t size : more)
      clauses.add_more_dimensions(std::max(size, 1U));
  }
  if (arguments.flags & omp::kLaunchNowait) clauses.set_nowait(true);
  return clauses;
}

LaunchShape KernelCall::Shape() const {
  return {teams,
          ParameterCount(),
          arguments.trip_count,
          arguments.flags,
          std::to_array(arguments.teams),
          std::to_array(arguments.thread_limit),
          arguments.dynamic_shared_bytes};
}

int KernelCall::Run(const OffloadRuntime& runtime) const {
  omp::KernelArgs blocking = arguments;
  blocking.flags &= ~omp::kLaunchNowait;
  return runtime.real().target_kernel(location, device, teams, threads, kernel,
                                      &blocking);
}

// Parameters are looked up once everything is mapped, as libomptarget does: a
// pointer may lead into a variable that comes later in the list.
std::vector<uint64_t> SplitLaunch::TranslateEntries() const {
  std::vector<OffloadRuntime::HostRange> ranges;
  std::vector<int> wanted;
  for (int i = 0; i < maps_.count; ++i) {
    const MapEntry entry = MapEntry::At(maps_, i);
    const bool is_mapped = entry.Has(omp::kMapTargetParameter) &&
                           !entry.Has(omp::kMapLiteral) &&
                           !entry.Has(omp::kMapPrivate);
    if (is_mapped || omp::IsLambdaCapture(entry.type) ||
        entry.Has(omp::kMapPrivate | omp::kMapAttach)) {
      // With a size, the look-up would map what a mapper chose to leave out.
      const bool has_mapper =
          maps_.mappers != nullptr && maps_.mappers[i] != nullptr;
      ranges.push_back(
          {entry.begin, is_mapped && !has_mapper ? entry.size : 0});
      wanted.push_back(i);
    }
  }
  const std::vector<uint64_t> found =
      runtime_.Translate(call_.location, call_.device, ranges);
  std::vector<uint64_t> translated(maps_.count);
  for (size_t i = 0; i < wanted.size(); ++i) translated[wanted[i]] = found[i];
  return translated;
}

absl::Status SplitLaunch::Map() {
  maps_.count = VariableCount(call_.arguments);
  runtime_.Call(runtime_.real().data_begin, call_.location, call_.device,
                maps_);
  const std::vector<uint64_t> translated = TranslateEntries();
  std::vector<uint64_t> values(maps_.count);
  for (int i = 0; i < maps_.count; ++i) {
    const MapEntry entry = MapEntry::At(maps_, i);
    if (entry.Has(omp::kMapTargetParameter)) {
      RETURN_IF_ERROR(AddParameter(i, translated[i]));
      values[i] = parameters_.back().value;
    } else if (omp::IsLambdaCapture(entry.type) && translated[i] != 0 &&
               translated[i] != entry.begin) {
      const int lambda = omp::ParentIndex(entry.type);
      const uint64_t slot =
          values[lambda] + entry.base - MapEntry::At(maps_, lambda).begin;
      RETURN_IF_ERROR(
          runtime_.Write(call_.device, slot, AsBytes(translated[i])));
      redirections_.push_back({slot, translated[i]});
    }
  }
  return absl::OkStatus();
}

absl::Status SplitLaunch::AddParameter(int index, uint64_t translated) {
  const MapEntry entry = MapEntry::At(maps_, index);
  LaunchParameter& parameter = parameters_.emplace_back(
      LaunchParameter{.kind = pb::Parameter::LITERAL,
                      .name = VariableOf(maps_, index),
                      .value = entry.Origin(),
                      .size = static_cast<uint64_t>(entry.size)});
  if (entry.Has(omp::kMapLiteral)) {
    // Clang marks a scalar that no clause names as implicit. It never passes a
    // pointer like that, except with the size 0.
    if (entry.size == 0) {
      parameter.meaning = LaunchParameter::Meaning::kPointer;
    } else if (entry.Has(omp::kMapImplicit)) {
      parameter.meaning = LaunchParameter::Meaning::kNumber;
    }
    return absl::OkStatus();
  }
  parameter.meaning = LaunchParameter::Meaning::kPointer;
  if (entry.Has(omp::kMapPrivate)) {
    return CopyPrivate(index, translated, parameter);
  }
  if (translated == 0 || translated == entry.begin) {
    parameter.kind = pb::Parameter::UNMAPPED;
    parameter.is_on_host = translated != 0 && entry.size > 0;
    if (parameter.is_on_host) parameter.begin = entry.begin;
  } else {
    parameter.kind = pb::Parameter::MAPPED;
    parameter.begin = translated;
    parameter.value += translated - entry.begin;
  }
  return absl::OkStatus();
}

absl::Status SplitLaunch::CopyPrivate(int index, uint64_t translated,
                                      LaunchParameter& parameter) {
  const MapEntry entry = MapEntry::At(maps_, index);
  parameter.kind = pb::Parameter::PRIVATE;
  parameter.begin = runtime_.Allocate(call_.device, std::max(entry.size, 1L));
  if (parameter.begin == 0) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "no device memory for the private copy of ", parameter.name));
  }
  const auto host_bytes = [&](uint64_t address) {
    return std::string_view(static_cast<const char*>(PointerTo(address)),
                            entry.size);
  };
  if (entry.Has(omp::kMapAttach)) {
    // A pointer or a descriptor, whose first word leads to the device's copy.
    std::string copy(host_bytes(entry.base));
    if (translated != 0) {
      Store(copy.data(), entry.Origin() + translated - entry.begin);
    }
    parameter.value = parameter.begin;
    return runtime_.Write(call_.device, parameter.begin, copy);
  }
  parameter.value = parameter.begin + entry.base - entry.begin;
  if (!entry.Has(omp::kMapTo) || entry.size == 0) return absl::OkStatus();
  return runtime_.Write(call_.device, parameter.begin, host_bytes(entry.begin));
}

int SplitLaunch::Run() const {
  std::vector<void*> values;
  values.reserve(parameters_.size() + 1);
  for (const LaunchParameter& parameter : parameters_) {
    values.push_back(PointerTo(parameter.value));
  }
  // The slot that the runtime fills with the launch environment, if any.
  values.resize(values.size() + call_.arguments.count - maps_.count);
  std::vector<int64_t> sizes(values.size(), kWordSize);
  std::vector<int64_t> types(values.size(),
                             omp::kMapLiteral | omp::kMapTargetParameter);
  KernelCall literal = call_;
  omp::KernelArgs& arguments = literal.arguments;
  arguments.count = values.size();
  arguments.bases = arguments.begins = values.data();
  arguments.sizes = sizes.data();
  arguments.types = types.data();
  arguments.names = nullptr;
  arguments.mappers = nullptr;
  return literal.Run(runtime_);
}

void SplitLaunch::Unmap() {
  runtime_.Call(runtime_.real().data_end, call_.location, call_.device, maps_);
  for (const LaunchParameter& parameter : parameters_) {
    if (parameter.kind == pb::Parameter::PRIVATE && parameter.begin != 0) {
      runtime_.Free(call_.device, parameter.begin);
    }
  }
}

}  // namespace omprr
