#include "replayer/report/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "formats/image/kernel_name.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/kernel_totals.h"
#include "replayer/report/names.h"
#include "replayer/report/runs_text.h"
#include "replayer/report/tune_text.h"
#include "replayer/verdict/difference.h"
#include "replayer/verdict/evidence.h"
#include "replayer/verdict/judge.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Json = nlohmann::ordered_json;

std::string Text(const Json& json) {
  // Paths and labels need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

void Print(const Printer& out, const Json& json) {
  out.Write(Text(json) + "\n");
}

template <typename Value>
Json IfPresent(bool present, const Value& value) {
  return present ? Json(value) : Json();
}

template <typename Messages, typename Convert>
Json ArrayOf(const Messages& messages, Convert convert) {
  Json array = Json::array();
  for (const auto& message : messages) array.push_back(convert(message));
  return array;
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

// For a pb::Launch or a pb::Report::Row.
template <typename Launch>
Json LaunchJson(const Launch& launch, const pb::Kernel& kernel) {
  Json json = {{"index", launch.index()}};
  AddKernel(kernel, json);
  json["ordinal"] = launch.ordinal();
  json["label"] = IfPresent(launch.has_label(), launch.label());
  return json;
}

Json EvidenceJson(const pb::Evidence& evidence) {
  return {{"code", evidence.code()}, {"text", evidence.text()}};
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
  Json json = LaunchJson(launch, capture.kernels()[launch.kernel_id()]);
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
    json["reason_code"] =
        IfPresent(!done.reason_code().empty(), done.reason_code());
    json["evidence"] = ArrayOf(done.evidence(), EvidenceJson);
  }
  return json;
}

Json DifferenceJson(const pb::Difference& difference) {
  return {
      {"variable", difference.variable()},
      {"type", IfPresent(difference.has_type(), difference.type())},
      {"count", difference.count()},
      {"first_index", difference.first_index()},
      {"first_element",
       IfPresent(difference.has_type(),
                 ElementName(difference, difference.first_index(),
                             difference.first_path()))},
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
      {"worst_element",
       IfPresent(difference.has_type(),
                 ElementName(difference, difference.worst_index(),
                             difference.worst_path()))},
      {"worst_member", difference.worst_path()},
      {"worst_recorded", difference.worst_recorded()},
      {"worst_replayed", difference.worst_replayed()},
      {"max_absolute_error", IfPresent(difference.has_max_absolute_error(),
                                       difference.max_absolute_error())},
      {"max_relative_error", IfPresent(difference.has_max_relative_error(),
                                       difference.max_relative_error())},
      {"max_ulp", IfPresent(difference.has_max_ulp(), difference.max_ulp())},
      {"scale", IfPresent(difference.has_scale(), difference.scale())},
      {"non_finite_count", difference.non_finite_count()},
      {"is_permutation", difference.is_permutation()}};
}

Json AccessJson(const pb::Finding::Access& access) {
  return {{"kind", access.writes() ? "write" : "read"},
          {"atomic", access.is_atomic()},
          {"team", access.team()},
          {"thread", access.thread()},
          {"file", IfPresent(access.has_file(), access.file())},
          {"line", IfPresent(access.has_line(), access.line())}};
}

Json FindingJson(const pb::Finding& finding) {
  return {
      {"kind", finding.kind()},
      {"severity", SeverityName(finding)},
      {"variable", IfPresent(finding.has_variable(), finding.variable())},
      {"element", IfPresent(finding.has_element(), finding.element())},
      {"file", IfPresent(finding.has_file(), finding.file())},
      {"line", IfPresent(finding.has_line(), finding.line())},
      {"line_is_exact", IfPresent(finding.has_line(), !finding.is_near())},
      {"text", finding.text()},
      {"remedy", finding.remedy()},
      {"count", IfPresent(finding.has_count(), finding.count())},
      {"accesses", ArrayOf(finding.accesses(), AccessJson)},
      {"distance", IfPresent(finding.has_distance(), finding.distance())},
      {"device_value",
       IfPresent(finding.has_device_value(), finding.device_value())},
      {"host_value", IfPresent(finding.has_host_value(), finding.host_value())},
      {"expected_because",
       IfPresent(finding.has_expected_because(), finding.expected_because())}};
}

Json FindingsJson(const pb::Report& report) {
  return ArrayOf(ListFindings(report), [](const ListedFinding& listed) {
    Json json = FindingJson(*listed.finding);
    json["launch"] = listed.row->index();
    json["launches"] = listed.launches;
    return json;
  });
}

void AddReason(const pb::Judgement& judgement, Json& json) {
  json["reason"] = IfPresent(!judgement.reason().empty(), judgement.reason());
  json["reason_code"] = IfPresent(judgement.has_reason_code(),
                                  ReasonCode(judgement.reason_code()));
  json["evidence"] = ArrayOf(judgement.evidence(), EvidenceJson);
}

void AddJudgement(const pb::Judgement& judgement, Json& json) {
  json["verdict"] = VerdictName(judgement.verdict());
  json["expected"] = judgement.expected();
  AddReason(judgement, json);
  json["differences"] = ArrayOf(judgement.differences(), DifferenceJson);
  json["findings"] = ArrayOf(judgement.findings(), FindingJson);
  json["notes"] = judgement.notes();
}

Json FirstDeviceJson(const pb::Report& report) {
  if (report.launches().empty()) return {};
  return DeviceJson(report.launches(0).outcomes(0).device());
}

Json ReplayedLaunchJson(const pb::Report::Row& row) {
  const pb::Report::Outcome& outcome = row.outcomes(0);
  Json json = LaunchJson(row, row.kernel());
  AddJudgement(outcome.judgement(), json);
  json["device"] = DeviceJson(outcome.device());
  json["geometry"] = GeometryJson(outcome.geometry());
  json["approximate_instructions"] = outcome.approximate_instructions();
  json["moved_allocations"] = outcome.moved_allocations();
  json["guessed_pointers"] = outcome.guessed_pointers();
  json["seconds"] =
      IfPresent(outcome.has_nanoseconds(), Seconds(outcome.nanoseconds()));
  return json;
}

Json ReplayJson(const pb::Report& report) {
  return {{"device", FirstDeviceJson(report)},
          {"launches", ArrayOf(report.launches(), ReplayedLaunchJson)},
          {"headlines", report.headlines()},
          {"verified", report.verified()},
          {"total", report.total()},
          {"findings", FindingsJson(report)},
          {"remarks", report.remarks()},
          {"differences_in_setup", report.differences_in_setup()},
          {"error", IfPresent(report.has_error(), report.error())}};
}

Json PlaceJson(const pb::Cause& cause) {
  return {{"file", IfPresent(cause.has_file(), cause.file())},
          {"line", IfPresent(cause.has_line(), cause.line())},
          {"function", IfPresent(cause.has_function(), cause.function())},
          {"operation", IfPresent(cause.has_operation(), cause.operation())},
          {"source", IfPresent(cause.has_source(), cause.source())},
          {"text", cause.text()}};
}

Json ExplainedCauseJson(const pb::Cause& cause) {
  Json json = {{"kind", CauseKindName(cause.kind())},
               {"confirmed", cause.confirmed()}};
  json.update(PlaceJson(cause));
  json["remedy"] = IfPresent(!cause.remedy().empty(), cause.remedy());
  const Json results =
      ArrayOf(cause.results(), [](const pb::Cause::Result& result) {
        return Json{{"side", result.side()}, {"value", result.value()}};
      });
  json["example"] =
      IfPresent(!results.empty(),
                Json{{"operands", cause.operands()}, {"results", results}});
  return json;
}

Json RoundingJson(const pb::Explanation::Variable& variable) {
  return {{"variable", variable.name()},
          {"within_rounding", IfPresent(variable.has_within_rounding(),
                                        variable.within_rounding())},
          {"difference",
           IfPresent(variable.has_difference(), variable.difference())},
          {"spread", IfPresent(variable.has_spread(), variable.spread())},
          {"significant_digits", IfPresent(variable.has_significant_digits(),
                                           variable.significant_digits())}};
}

Json ExplainJson(const pb::Report& report) {
  Json json = ReplayJson(report);
  for (int i = 0; i < report.launches_size(); ++i) {
    const pb::Explanation& explanation =
        report.launches(i).outcomes(0).explanation();
    Json& launch = json["launches"][i];
    launch["causes"] = ArrayOf(explanation.causes(), ExplainedCauseJson);
    launch["accounts_for_all"] = IfPresent(explanation.has_accounts_for_all(),
                                           explanation.accounts_for_all());
    launch["first_branch"] = IfPresent(explanation.has_first_branch(),
                                       PlaceJson(explanation.first_branch()));
    launch["within_rounding"] = IfPresent(explanation.has_within_rounding(),
                                          explanation.within_rounding());
    launch["rounding"] = ArrayOf(explanation.variables(), RoundingJson);
    for (const std::string& note : explanation.notes())
      launch["notes"].push_back(note);
  }
  json["seconds_compiling"] = Seconds(report.nanoseconds_compiling());
  return json;
}

Json ConfigurationJson(const pb::Report::Outcome& outcome) {
  const pb::Report::Configuration& tried = outcome.configuration();
  const auto seconds = [&](uint64_t nanoseconds) {
    return IfPresent(tried.has_timing(), Seconds(nanoseconds));
  };
  Json json = {
      {"rank", IfPresent(tried.has_rank(), tried.rank())},
      {"num_teams", IfPresent(tried.has_teams(), tried.teams())},
      {"thread_limit", IfPresent(tried.has_threads(), tried.threads())},
      {"clauses", tried.clauses()},
      {"geometry", GeometryJson(outcome.geometry())},
      {"had_effect", IfPresent(outcome.has_geometry(), !tried.has_no_effect())},
      {"no_effect_because",
       IfPresent(tried.has_no_effect(), tried.no_effect())},
      {"median_seconds", seconds(tried.timing().median())},
      {"lower_quartile_seconds", seconds(tried.timing().lower_quartile())},
      {"upper_quartile_seconds", seconds(tried.timing().upper_quartile())},
      {"min_seconds", seconds(tried.timing().least())},
      {"max_seconds", seconds(tried.timing().most())},
      {"speedup", IfPresent(tried.has_speedup(), tried.speedup())},
      {"recommended", tried.recommended()}};
  AddJudgement(outcome.judgement(), json);
  return json;
}

Json TunedLaunchJson(const pb::Report::Row& row) {
  Json json = LaunchJson(row, row.kernel());
  const pb::Report::Configuration* best = RecommendedConfiguration(row);
  json["recommended_clauses"] =
      best == nullptr ? Json() : Json(best->clauses());
  json["warmup"] = row.warmup();
  json["repetitions"] = row.repetitions();
  json["notes"] = row.notes();
  json["configurations"] = ArrayOf(row.outcomes(), ConfigurationJson);
  return json;
}

Json TuneJson(const pb::Report& report) {
  return {{"device", FirstDeviceJson(report)},
          {"launches", ArrayOf(report.launches(), TunedLaunchJson)},
          {"error", IfPresent(report.has_error(), report.error())}};
}

Json ColumnJson(const pb::Report::Column& column) {
  return {{"title", column.title()},
          {"device", DeviceJson(column.device())},
          {"files", column.files()}};
}

Json ComparedLaunchJson(const pb::Report& report, const pb::Report::Row& row) {
  Json results = Json::array();
  const pb::Judgement* worst = &row.outcomes(0).judgement();
  for (int column = 0; column < row.outcomes_size(); ++column) {
    const pb::Judgement& judgement = row.outcomes(column).judgement();
    if (Severity(judgement) > Severity(*worst)) worst = &judgement;
    AddJudgement(
        judgement,
        results.emplace_back(Json{{"title", report.columns(column).title()}}));
  }
  Json json = {{"index", row.index()}};
  AddKernel(row.kernel(), json);
  json["label"] = IfPresent(!row.label().empty(), row.label());
  AddJudgement(*worst, json);
  json["results"] = std::move(results);
  return json;
}

Json CompareJson(const pb::Report& report) {
  Json launches = Json::array();
  for (const pb::Report::Row& row : report.launches()) {
    if (!row.outcomes().empty())
      launches.push_back(ComparedLaunchJson(report, row));
  }
  return {{"headlines", report.headlines()},
          {"reference", ColumnJson(report.reference())},
          {"columns", ArrayOf(report.columns(), ColumnJson)},
          {"findings", FindingsJson(report)},
          {"launches", std::move(launches)},
          {"verified", report.verified()},
          {"total", report.total()},
          {"problems", report.problems()},
          {"notes", report.notes()}};
}

Json CauseJson(pb::Reason reason) {
  if (reason == pb::INPUTS_DIFFER) return "inputs";
  if (reason == pb::OUTPUTS_DIFFER) return "kernel";
  if (reason == pb::SEQUENCE_DIFFERS) return "sequence";
  return {};
}

// Hashes show only that a variable differs.
Json HashDifferenceJson(const pb::Difference& difference) {
  return {{"variable", difference.variable()},
          {"count", nullptr},
          {"first_index", nullptr},
          {"max_ulp", nullptr}};
}

Json DivergenceJson(const pb::Report::Row& row) {
  const pb::Judgement& judgement = row.outcomes(0).judgement();
  Json json = LaunchJson(row, row.kernel());
  json["verdict"] = VerdictName(judgement.verdict());
  AddReason(judgement, json);
  json["cause"] = CauseJson(judgement.reason_code());
  json["run"] = row.run();
  json["rank"] = IfPresent(row.has_rank(), row.rank());
  json["differences"] = ArrayOf(judgement.differences(), HashDifferenceJson);
  json["record_command"] = row.record_command();
  return json;
}

Json NonFiniteJson(const pb::Report::NonFinite* found) {
  if (found == nullptr) return {};
  const pb::Report::Row& row = found->launch();
  Json json = LaunchJson(row, row.kernel());
  json["variable"] = found->variable();
  json["nans"] = found->nans();
  json["infinities"] = found->infinities();
  json["is_input"] = found->is_input();
  json["in_both_runs"] = found->is_in_both_runs();
  json["run"] = row.run();
  json["rank"] = IfPresent(row.has_rank(), row.rank());
  json["record_command"] = row.record_command();
  return json;
}

Json RunPairJson(const pb::Report::RunPair& pair) {
  return {{"rank", IfPresent(pair.has_rank(), pair.rank())},
          {"files", pair.files()},
          {"total", pair.total()},
          {"first_divergence",
           IfPresent(pair.has_first_failure(), pair.first_failure())},
          {"first_non_finite",
           NonFiniteJson(pair.has_first_non_finite() ? &pair.first_non_finite()
                                                     : nullptr)}};
}

Json RunsJson(const pb::Report& report) {
  return {{"launches", ArrayOf(report.launches(), DivergenceJson)},
          {"first_non_finite", NonFiniteJson(FirstNonFinite(report))},
          {"pairs", ArrayOf(report.pairs(), RunPairJson)},
          {"within_tolerance", WithinToleranceBySummaries(report)},
          {"verified", report.verified()},
          {"total", report.total()},
          {"problems", report.problems()},
          {"notes", report.notes()}};
}

}  // namespace

void PrintReportJson(const Printer& out, const pb::Report& report) {
  switch (report.command()) {
    case pb::Report::REPLAY:
      return Print(out, ReplayJson(report));
    case pb::Report::EXPLAIN:
      return Print(out, ExplainJson(report));
    case pb::Report::COMPARE:
      return Print(out, CompareJson(report));
    case pb::Report::COMPARE_RUNS:
      return Print(out, RunsJson(report));
    case pb::Report::TUNE:
      return Print(out, TuneJson(report));
  }
}

absl::Status PrintHistoryJson(const Printer& out, const CaptureReader& capture,
                              const LaunchWalk& for_each_launch) {
  // One launch at a time, since there can be millions.
  absl::Status damage;
  TotalsByKernel by_kernel;
  const char* separator = "\n    ";
  out.Write("{\n  \"launches\": [");
  for_each_launch([&](const HistoryEntry& entry) {
    by_kernel[entry.launch.kernel_id()].Add(entry);
    Json json = EntryJson(capture, entry);
    if (entry.captured()) {
      absl::StatusOr<Json> variables = VariablesJson(capture, entry);
      damage.Update(variables.status());
      json["variables"] = std::move(variables).value_or(Json());
    }
    out.Write(std::exchange(separator, ",\n    "));
    out.Write(absl::StrReplaceAll(Text(json), {{"\n", "\n    "}}));
  });
  out.Write("\n  ],");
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
  out.Write(rest.substr(1) + "\n");
  return damage;
}

void PrintDevicesJson(const Printer& out,
                      const std::vector<BackendDevices>& backends) {
  Json available = Json::array();
  Json unavailable = Json::array();
  for (const auto& [backend, found] : backends) {
    if (!found.ok()) {
      unavailable.push_back(
          {{"backend", backend}, {"reason", found.status().message()}});
      continue;
    }
    for (const pb::Device& device : *found)
      available.push_back(DeviceJson(device));
  }
  Print(out, {{"devices", available}, {"unavailable", unavailable}});
}

}  // namespace omprr
