#include "cli/json_output.h"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "cli/kernel_totals.h"
#include "formats/image/kernel_name.h"
#include "replayer/explain/explanation.h"

namespace omprr::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Text(const Json& json) {
  // Paths and labels need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

void Print(const Json& json) { std::puts(Text(json).c_str()); }

template <typename Value>
Json IfPresent(bool present, const Value& value) {
  return present ? Json(value) : Json();
}

double Seconds(uint64_t nanoseconds) { return nanoseconds / 1e9; }

Json DeviceJson(const pb::Device& device) {
  Json facts = Json::object();
  for (const pb::Device::Fact& fact : device.facts()) {
    facts[fact.name()] = fact.value();
  }
  const DevicePath path = PathTo(device);
  Json json = {{"backend", path.backend},
               {"index", path.index},
               {"name", device.name()},
               {"architecture", device.architecture()},
               {"simulated", IfPresent(!device.imported(), device.simulated())},
               {"facts", facts}};
  const bool has_vendor = device.has_offload_index();
  json["vendor_backend"] = has_vendor ? Json(device.backend()) : Json();
  json["vendor_index"] = has_vendor ? Json(device.index()) : Json();
  return json;
}

Json GeometryJson(const pb::Geometry& geometry) {
  if (!geometry.has_blocks()) return {};
  return {{"blocks", geometry.blocks()},
          {"threads", geometry.threads()},
          {"dynamic_shared_bytes", geometry.dynamic_shared_bytes()}};
}

void AddKernel(const pb::Kernel& kernel, Json& json) {
  const KernelName name = KernelName::Of(kernel.symbol());
  json["kernel"] = name.Id();
  json["symbol"] = kernel.symbol();
  json["function"] = Demangle(name.function);
  json["file"] = IfPresent(kernel.has_file(), kernel.file());
  json["line"] = name.line;
}

Json LaunchJson(const CaptureReader& capture, const pb::Launch& launch) {
  Json json = {{"index", launch.index()}};
  AddKernel(capture.kernels()[launch.kernel_id()], json);
  json["ordinal"] = launch.ordinal();
  json["label"] = IfPresent(launch.has_label(), launch.label());
  return json;
}

absl::StatusOr<Json> VariablesJson(const CaptureReader& capture,
                                   const HistoryEntry& entry) {
  ASSIGN_OR_RETURN(const pb::Inputs inputs, capture.ReadInputs(entry));
  pb::Outputs outputs;
  if (entry.has_outputs()) {
    ASSIGN_OR_RETURN(outputs, capture.ReadOutputs(entry, inputs));
  }
  Json variables = Json::array();
  for (int i = 0; i < inputs.regions_size(); ++i) {
    const pb::Region& region = inputs.regions(i);
    variables.push_back(
        {{"name", region.name()},
         {"bytes", region.contents().size()},
         {"changed", IfPresent(entry.has_outputs() && !region.lacks_output(),
                               IsChanged(outputs, i))},
         {"reachable", !region.unreachable()}});
  }
  return variables;
}

Json EntryJson(const CaptureReader& capture, const HistoryEntry& entry) {
  const pb::Launch& launch = entry.launch;
  const pb::Completion done = entry.completion.value_or(pb::Completion());
  const pb::Clauses& clauses = launch.clauses();
  Json json = LaunchJson(capture, launch);
  json["captured"] = entry.captured();
  json["origin"] = OriginName(launch.origin());
  json["finished"] = entry.completion.has_value();
  json["host_fallback"] = entry.host_fallback();
  json["device"] = launch.has_device_id()
                       ? DeviceJson(capture.devices()[launch.device_id()])
                       : Json();
  json["image_hash"] =
      IfPresent(launch.has_image_hash(),
                absl::StrCat(absl::Hex(launch.image_hash(), absl::kZeroPad16)));
  json["num_teams"] =
      IfPresent(clauses.teams() != 0, std::max(clauses.teams(), 1));
  json["thread_limit"] = IfPresent(clauses.threads() != 0, clauses.threads());
  json["trip_count"] =
      IfPresent(clauses.has_trip_count(), clauses.trip_count());
  json["geometry"] = GeometryJson(launch.geometry());
  json["nowait"] = clauses.nowait();
  json["parameter_count"] = launch.parameter_count();
  json["bytes_read"] = IfPresent(entry.captured(), launch.bytes_read());
  json["bytes_changed"] = IfPresent(entry.has_outputs(), done.bytes_changed());
  json["start_seconds"] = Seconds(launch.start_nanoseconds());
  json["seconds"] = IfPresent(done.has_duration_nanoseconds(),
                              Seconds(done.duration_nanoseconds()));
  Json& caveats = json["caveats"] = Json::array();
  for (const pb::Caveat& caveat : entry.caveats()) {
    caveats.push_back({{"kind", CaveatName(caveat.kind())},
                       {"text", DescribeCaveat(caveat)}});
  }
  if (done.has_verdict()) {
    json["verdict"] = VerdictName(done.verdict());
    json["reason"] = IfPresent(!done.reason().empty(), done.reason());
  }
  return json;
}

Json DifferenceJson(const pb::Difference& difference) {
  return {
      {"variable", difference.variable()},
      {"type", IfPresent(difference.has_type(), difference.type())},
      {"count", difference.count()},
      {"first_index", difference.first_index()},
      {"first_offset", difference.first_offset()},
      {"first_member", difference.first_path()},
      {"recorded", difference.recorded()},
      {"replayed", difference.replayed()},
      {"kind", KindName(difference.kind())},
      {"hint", difference.hint()},
      {"beyond_tolerance", difference.beyond_tolerance()},
      {"expected_because", IfPresent(difference.has_expected_because(),
                                     difference.expected_because())},
      {"worst_index", difference.worst_index()},
      {"worst_member", difference.worst_path()},
      {"worst_recorded", difference.worst_recorded()},
      {"worst_replayed", difference.worst_replayed()},
      {"max_absolute_error", IfPresent(difference.has_max_absolute_error(),
                                       difference.max_absolute_error())},
      {"max_relative_error", IfPresent(difference.has_max_relative_error(),
                                       difference.max_relative_error())},
      {"max_ulp", IfPresent(difference.has_max_ulp(), difference.max_ulp())}};
}

// For a Judgement or a Comparison::Cell.
template <typename Outcome>
void AddOutcome(const Outcome& outcome, Json& json) {
  json["verdict"] = VerdictName(outcome.verdict);
  json["expected"] = outcome.expected;
  json["reason"] = IfPresent(!outcome.reason.empty(), outcome.reason);
  Json& differences = json["differences"] = Json::array();
  for (const pb::Difference& difference : outcome.differences)
    differences.push_back(DifferenceJson(difference));
}

Json ColumnJson(const Comparison::Column& column) {
  return {{"title", column.title},
          {"device", DeviceJson(column.device)},
          {"files", column.files}};
}

Json ReportJson(const CaptureReader& capture, const LaunchReport& report) {
  const Judgement& judgement = report.judgement;
  const pb::Run run = judgement.run.value_or(pb::Run());
  Json json = LaunchJson(capture, report.entry->launch);
  AddOutcome(judgement, json);
  json["notes"] = judgement.notes;
  json["device"] = DeviceJson(report.device);
  json["geometry"] = GeometryJson(run.geometry());
  json["approximate_instructions"] = std::vector<std::string>(
      absl::StrSplit(run.approximate_instructions(), ',', absl::SkipEmpty()));
  json["moved_allocations"] = judgement.moved_allocations;
  json["guessed_pointers"] = judgement.guessed_pointers;
  json["seconds"] =
      IfPresent(judgement.run.has_value(), Seconds(run.duration_nanoseconds()));
  return json;
}

template <typename Value>
Json IfPresent(const std::optional<Value>& value) {
  return value.has_value() ? Json(*value) : Json();
}

Json MeasurementJson(const Measurement& measurement) {
  const Configuration& configuration = measurement.configuration;
  const auto seconds = [&](uint64_t Timing::* part) {
    return measurement.timing ? Json(Seconds((*measurement.timing).*part))
                              : Json();
  };
  Json json = {
      {"rank", IfPresent(measurement.rank)},
      {"num_teams", IfPresent(configuration.teams)},
      {"thread_limit", IfPresent(configuration.threads)},
      {"clauses", configuration.Clauses()},
      {"geometry", GeometryJson(measurement.geometry.value_or(pb::Geometry()))},
      {"had_effect", IfPresent(measurement.geometry.has_value(),
                               !measurement.no_effect.has_value())},
      {"no_effect_because", IfPresent(measurement.no_effect)},
      {"median_seconds", seconds(&Timing::median)},
      {"lower_quartile_seconds", seconds(&Timing::lower_quartile)},
      {"upper_quartile_seconds", seconds(&Timing::upper_quartile)},
      {"min_seconds", seconds(&Timing::least)},
      {"max_seconds", seconds(&Timing::most)},
      {"speedup", IfPresent(measurement.speedup)},
      {"recommended", measurement.recommended}};
  AddOutcome(measurement.judgement, json);
  json["notes"] = measurement.judgement.notes;
  return json;
}

}  // namespace

absl::Status PrintHistoryJson(const CaptureReader& capture,
                              const LaunchWalk& for_each_launch) {
  // One launch at a time, since there can be millions.
  absl::Status damage;
  TotalsByKernel by_kernel;
  const char* separator = "\n    ";
  std::fputs("{\n  \"launches\": [", stdout);
  for_each_launch([&](const HistoryEntry& entry) {
    by_kernel[entry.launch.kernel_id()].Add(entry);
    Json json = EntryJson(capture, entry);
    if (entry.captured()) {
      absl::StatusOr<Json> variables = VariablesJson(capture, entry);
      damage.Update(variables.status());
      json["variables"] = std::move(variables).value_or(Json());
    }
    std::fputs(std::exchange(separator, ",\n    "), stdout);
    std::fputs(absl::StrReplaceAll(Text(json), {{"\n", "\n    "}}).c_str(),
               stdout);
  });
  std::fputs("\n  ],", stdout);
  if (!capture.damage().ok()) damage = capture.damage();
  const pb::Process& process = capture.process();
  Json kernels = Json::array();
  for (const auto& [id, totals] : by_kernel) {
    Json& kernel = kernels.emplace_back();
    AddKernel(capture.kernels()[id], kernel);
    kernel["launches"] = totals.launches;
    kernel["captured"] = totals.captured;
    kernel["bytes_read"] = totals.bytes_read;
    kernel["bytes_changed"] = totals.bytes_changed;
    kernel["seconds"] = Seconds(totals.nanoseconds);
  }
  Json modules = Json::array();
  for (const pb::Module& module : capture.modules()) {
    Json images = Json::array();
    for (const pb::Image& image : module.images()) {
      images.push_back(
          {{"backend", image.backend()},
           {"architecture", image.architecture()},
           {"form", image.form()},
           {"compiler", image.compiler()},
           {"hash", absl::StrCat(absl::Hex(image.hash(), absl::kZeroPad16))}});
    }
    modules.push_back({{"path", module.path()}, {"images", images}});
  }
  const pb::End end = capture.end().value_or(pb::End());
  const std::string rest =
      Text({{"kind", process.is_result() ? "result" : "capture"},
            {"command", process.command()},
            {"pid", process.pid()},
            {"rank", IfPresent(process.has_rank(), process.rank())},
            {"environment", process.environment()},
            {"offload_runtime", process.offload_runtime()},
            {"whole", damage.ok() && capture.end().has_value()},
            {"signal", IfPresent(end.has_signal(), end.signal())},
            {"modules", modules},
            {"kernels", kernels}});
  std::puts(rest.c_str() + 1);
  return damage;
}

void PrintReplayJson(const CaptureReader& capture, const ReplayReport& report,
                     const absl::Status& error) {
  Json launches = Json::array();
  for (const LaunchReport& launch : report.launches) {
    launches.push_back(ReportJson(capture, launch));
  }
  Print({{"device", report.launches.empty()
                        ? Json()
                        : DeviceJson(report.launches[0].device)},
         {"launches", launches},
         {"headlines", report.headlines},
         {"verified", report.VerifiedCount()},
         {"total", capture.totals().launches()},
         {"differences_in_setup", report.differences_in_setup},
         {"error", IfPresent(!error.ok(), error.message())}});
}

void PrintTuneJson(const CaptureReader& capture, const TuneReport& report,
                   const absl::Status& error) {
  Json launches = Json::array();
  if (report.entry != nullptr) {
    Json& json =
        launches.emplace_back(LaunchJson(capture, report.entry->launch));
    const Measurement* best = report.Recommended();
    json["recommended_clauses"] =
        best == nullptr ? Json() : Json(best->configuration.Clauses());
    json["warmup"] = report.warmup;
    json["repetitions"] = report.repetitions;
    json["notes"] = report.notes;
    Json& configurations = json["configurations"] = Json::array();
    for (const Measurement& measurement : report.measurements)
      configurations.push_back(MeasurementJson(measurement));
  }
  Print({{"device", launches.empty() ? Json() : DeviceJson(report.device)},
         {"launches", launches},
         {"error", IfPresent(!error.ok(), error.message())}});
}

void PrintComparisonJson(const Comparison& comparison) {
  Json columns = Json::array();
  for (const Comparison::Column& column : comparison.columns)
    columns.push_back(ColumnJson(column));
  Json launches = Json::array();
  for (const Comparison::Row& row : comparison.rows) {
    if (row.cells.empty()) continue;
    Json json = {{"index", row.index}};
    AddKernel(row.kernel, json);
    json["label"] = IfPresent(!row.label.empty(), row.label);
    AddOutcome(
        *std::ranges::max_element(row.cells, {}, &Comparison::Cell::severity),
        json);
    Json& results = json["results"] = Json::array();
    for (size_t i = 0; i < row.cells.size(); ++i) {
      AddOutcome(
          row.cells[i],
          results.emplace_back(Json{{"title", comparison.columns[i].title}}));
    }
    launches.push_back(std::move(json));
  }
  Print({{"headlines", comparison.headlines},
         {"reference", ColumnJson(comparison.reference)},
         {"columns", columns},
         {"launches", launches},
         {"verified", comparison.VerifiedCount()},
         {"total", comparison.LaunchCount()},
         {"problems", comparison.problems},
         {"notes", comparison.notes}});
}

void PrintRunsJson(const RunComparison& runs, uint64_t total,
                   const std::string& command) {
  Json launches = Json::array();
  if (const auto& divergence = runs.divergence) {
    constexpr const char* kCauses[] = {"inputs", "kernel", "sequence"};
    Json& json = launches.emplace_back(
        LaunchJson(*divergence->run, divergence->entry->launch));
    json["verdict"] = VerdictName(pb::DIFFERENT);
    json["cause"] = kCauses[static_cast<int>(divergence->cause)];
    json["run"] = divergence->run->path();
    Json& differences = json["differences"] = Json::array();
    for (const std::string& variable : divergence->variables) {
      differences.push_back({{"variable", variable},
                             {"count", nullptr},
                             {"first_index", nullptr},
                             {"max_ulp", nullptr}});
    }
    json["record_command"] = command;
  }
  Print({{"launches", launches},
         {"verified", runs.agreeing},
         {"total", total},
         {"problems", runs.problems}});
}

void PrintDevicesJson(DeviceList& devices) {
  Json available = Json::array();
  Json unavailable = Json::array();
  for (const std::string_view backend : kBackends) {
    const auto& found = devices.Of(backend);
    if (!found.ok()) {
      unavailable.push_back(
          {{"backend", backend}, {"reason", found.status().message()}});
      continue;
    }
    for (const pb::Device& device : *found)
      available.push_back(DeviceJson(device));
  }
  Print({{"devices", available}, {"unavailable", unavailable}});
}

}  // namespace omprr::cli
