#include "replayer/compare/compare.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "formats/capture/contents.h"
#include "replayer/explain/explanation.h"
#include "replayer/plan/planner.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

struct File {
  std::unique_ptr<CaptureReader> reader;
  std::optional<Planner> planner;
};

struct Located {
  File* file;
  uint64_t index;

  // It lasts until another launch of the file is asked for.
  const HistoryEntry& entry() const { return *reader().PeekLaunch(index); }
  CaptureReader& reader() const { return *file->reader; }
  const pb::Kernel& kernel() const {
    return reader().kernels()[entry().launch.kernel_id()];
  }
  const pb::Device& device() const {
    return reader().devices()[entry().launch.device_id()];
  }
};

// A column, before it is compared.
struct Side {
  Comparison::Column column;
  // What shards of one replay have in common. Empty for a capture.
  std::string origin;
  std::map<uint64_t, Located> launches;
  std::vector<const File*> files;
  bool is_extract = false;

  bool LeavesOut(uint64_t index) const {
    return is_extract && !launches.contains(index);
  }
};

Side SideOf(File& file) {
  const CaptureReader& reader = *file.reader;
  Side side = {.column = {.files = {reader.path()}},
               .files = {&file},
               .is_extract = reader.process().is_extract()};
  for (const HistoryEntry& entry : reader.launches()) {
    if (entry.launch.has_device_id() &&
        (entry.captured() || reader.process().is_result())) {
      side.launches.emplace(entry.launch.index(),
                            Located{&file, entry.launch.index()});
    }
  }
  if (!reader.devices().empty()) side.column.device = reader.devices()[0];
  if (!side.launches.empty())
    side.column.device = side.launches.begin()->second.device();
  const pb::Device& device = side.column.device;
  if (reader.process().is_result()) {
    // The last module is that of --image, if there was one.
    side.origin = absl::StrCat(
        reader.process().session(), "/", reader.process().pid(), "/",
        device.backend(), "/", device.architecture(), "/", device.simulated());
    for (const pb::Image& image : reader.modules().empty()
                                      ? pb::Module::default_instance().images()
                                      : reader.modules().back().images()) {
      absl::StrAppend(&side.origin, "/", image.hash());
    }
  }
  return side;
}

// Joins shards, and puts the reference first.
std::vector<Side> Arrange(std::deque<File>& files) {
  std::vector<Side> sides;
  for (File& file : files) {
    Side side = SideOf(file);
    const auto same = std::ranges::find_if(sides, [&](const Side& other) {
      return !side.origin.empty() && side.origin == other.origin &&
             std::ranges::none_of(side.launches, [&](const auto& launch) {
               return other.launches.contains(launch.first);
             });
    });
    if (same == sides.end()) {
      sides.push_back(std::move(side));
    } else {
      same->launches.merge(side.launches);
      same->files.push_back(&file);
      same->column.files.push_back(side.column.files[0]);
    }
  }
  const auto capture = std::ranges::find(sides, "", &Side::origin);
  if (capture != sides.end()) std::rotate(sides.begin(), capture, capture + 1);
  std::map<std::string, int> uses;
  for (Side& side : sides) {
    const std::string label = DeviceLabel(side.column.device);
    const int use = &side == sides.data() ? 1 : ++uses[label];
    side.column.title = use == 1 ? label : absl::StrCat(label, " #", use);
  }
  return sides;
}

bool SameLiteral(const pb::Parameter& a, const pb::Parameter& b) {
  if (a.has_target() || b.has_target()) {
    return a.target().SerializeAsString() == b.target().SerializeAsString();
  }
  const size_t size = a.has_size() ? std::min(a.size(), kWordSize) : kWordSize;
  return AsBytes(a.value()).substr(0, size) ==
         AsBytes(b.value()).substr(0, size);
}

// Names what differs, if anything does.
std::optional<std::string> InputDifference(const Located& a,
                                           const pb::Inputs& first,
                                           const Located& b,
                                           const pb::Inputs& second) {
  if (a.kernel().symbol() != b.kernel().symbol()) return "the kernel";
  if (first.parameters_size() != second.parameters_size() ||
      first.regions_size() != second.regions_size()) {
    return "the number of variables";
  }
  for (int i = 0; i < first.parameters_size(); ++i) {
    if (!SameLiteral(first.parameters(i), second.parameters(i))) {
      return absl::StrCat("parameter ", i + 1, " ", first.parameters(i).name());
    }
  }
  for (int i = 0; i < first.regions_size(); ++i) {
    const pb::Region& x = first.regions(i);
    const pb::Region& y = second.regions(i);
    if (x.contents().size() != y.contents().size() ||
        (x.contents().chunk_ids() != y.contents().chunk_ids() &&
         !(x.uninitialised() && y.uninitialised()))) {
      return x.name();
    }
  }
  return std::nullopt;
}

// The verdict that a launch has whatever its outputs are.
std::optional<Comparison::Cell> OwnVerdict(const Located& launch) {
  const pb::Completion done =
      launch.entry().completion.value_or(pb::Completion());
  if (done.has_verdict() &&
      (done.verdict() == pb::FAILED || done.verdict() == pb::INCOMPLETE)) {
    return {{.verdict = done.verdict(), .reason = done.reason()}};
  }
  if (!launch.entry().has_outputs()) {
    return {{.verdict = pb::INCOMPLETE,
             .reason = absl::StrCat(launch.reader().path(),
                                    " has no output for it")}};
  }
  // A capture was never judged, and may have left out part of the answer.
  for (const pb::Caveat& caveat : launch.entry().caveats()) {
    if (!done.has_verdict() && !launch.reader().process().is_result() &&
        (caveat.kind() == pb::Caveat::UNIFIED_MEMORY ||
         caveat.kind() == pb::Caveat::MISSING_INPUT ||
         caveat.kind() == pb::Caveat::MISSING_OUTPUT ||
         caveat.kind() == pb::Caveat::HIDDEN_STATE)) {
      return {{.verdict = pb::INCOMPLETE, .reason = DescribeCaveat(caveat)}};
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<pb::Difference>> FindDifferences(
    const Located& reference, const LaunchPlan& plan, const Located& other,
    const pb::Inputs& inputs) {
  ASSIGN_OR_RETURN(const pb::Outputs outputs,
                   other.reader().ReadOutputs(other.entry(), inputs));
  std::vector<pb::Difference> differences;
  for (int region = 0; region < inputs.regions_size(); ++region) {
    if (inputs.regions(region).kind() == pb::Region::PRIVATE) continue;
    const pb::Contents& expected =
        ContentsAfter(plan.inputs, *plan.expected, region);
    const pb::Contents& actual = ContentsAfter(inputs, outputs, region);
    DifferenceFinder finder = plan.FinderFor(region);
    Progress progress(absl::StrCat("comparing launch ", other.index),
                      ChunkCount(expected.size()));
    for (uint64_t i = 0; i < ChunkCount(expected.size()); ++i) {
      progress.Advance();
      if (ChunkIdAt(expected, i) == ChunkIdAt(actual, i)) continue;
      ASSIGN_OR_RETURN(const std::string_view first,
                       reference.reader().ReadChunk(expected, i));
      ASSIGN_OR_RETURN(const std::string_view second,
                       other.reader().ReadChunk(actual, i));
      finder.Compare(i * kChunkSize, first, second);
    }
    if (std::optional<pb::Difference> difference = finder.result())
      differences.push_back(*std::move(difference));
  }
  AddHints(plan, differences);
  return differences;
}

absl::StatusOr<Comparison::Cell> CompareLaunch(const Located& reference,
                                               const Located& other,
                                               Policy& policy) {
  if (auto cell = OwnVerdict(other)) return *cell;
  if (auto cell = OwnVerdict(reference)) {
    return Comparison::Cell{
        .verdict = pb::INCOMPLETE,
        .reason = absl::StrCat("in the reference: ", cell->reason)};
  }
  ASSIGN_OR_RETURN(
      const LaunchPlan plan,
      reference.file->planner->Describe(reference.entry(), other.device()));
  ASSIGN_OR_RETURN(const pb::Inputs inputs,
                   other.reader().ReadInputs(other.entry()));
  if (const auto what =
          InputDifference(reference, plan.inputs, other, inputs)) {
    return absl::InvalidArgumentError(
        absl::StrCat(other.reader().path(), ": the inputs of launch ",
                     other.entry().launch.index(), " are not those in ",
                     reference.reader().path(), " (", *what,
                     " differs), so its outputs cannot be compared. Replay one "
                     "capture on each device, or use "
                     "`record --hashes` and `compare --runs`"));
  }
  Comparison::Cell cell;
  ASSIGN_OR_RETURN(cell.differences,
                   FindDifferences(reference, plan, other, inputs));
  cell.verdict = VerdictOf(cell.differences);
  for (const Located& side : {reference, other}) {
    if (side.entry().completion->verdict() != pb::NONDETERMINISTIC ||
        cell.verdict == pb::WITHIN_TOLERANCE)
      continue;
    cell.verdict = pb::NONDETERMINISTIC;
    cell.reason = absl::StrCat("on ", DeviceLabel(side.device()), ", ",
                               side.entry().completion->reason());
  }
  cell.expected = policy.Expects({reference.kernel(), other.device()},
                                 cell.verdict, cell.differences);
  return cell;
}

// Empty if every file that should have the launch has it whole.
std::string Loss(uint64_t index, const Side& side) {
  for (const File* file : side.files) {
    if (file->reader->losses().HasLaunch(index)) {
      return absl::StrCat("it is damaged in ", file->reader->path());
    }
  }
  return "";
}

absl::StatusOr<Comparison::Row> CompareRow(uint64_t index,
                                           const std::vector<Side>& sides,
                                           Policy& policy,
                                           Headlines& headlines) {
  const auto find = [&](const Side& side) {
    const auto found = side.launches.find(index);
    return found == side.launches.end() ? nullptr : &found->second;
  };
  const Located* reference = find(sides[0]);
  const Located& any = *find(*std::ranges::find_if(sides, find));
  Comparison::Row row = {index, any.kernel(), any.entry().launch.label()};
  const std::string reference_loss = Loss(index, sides[0]);
  if (reference != nullptr && reference_loss.empty() &&
      reference->entry().has_outputs()) {
    ASSIGN_OR_RETURN(const LaunchPlan plan,
                     reference->file->planner->Describe(reference->entry(),
                                                        reference->device()));
    RETURN_IF_ERROR(headlines.AddReference(reference->reader(), plan,
                                           sides[0].column.title));
  }
  for (size_t i = 1; i < sides.size(); ++i) {
    const Located* other = find(sides[i]);
    Comparison::Cell& cell = row.cells.emplace_back();
    if (const auto reason =
            policy.Skips({row.kernel, sides[i].column.device})) {
      cell = {.verdict = pb::SKIPPED, .reason = *reason};
    } else if (const std::string loss = Loss(index, sides[i]);
               !loss.empty() || !reference_loss.empty()) {
      cell = {.verdict = pb::FAILED,
              .reason = loss.empty() ? reference_loss : loss};
    } else if (reference == nullptr || other == nullptr) {
      cell = {.verdict = pb::INCOMPLETE,
              .reason = absl::StrCat(
                  "it is missing from ",
                  sides[other == nullptr ? i : 0].column.files[0])};
    } else {
      ASSIGN_OR_RETURN(cell, CompareLaunch(*reference, *other, policy));
    }
    headlines.Add(index, row.kernel, sides[i].column.title, cell.verdict,
                  cell.passes(), cell.differences);
  }
  return row;
}

}  // namespace

void CheckRequirements(const std::vector<DeviceUse>& uses,
                       const CompareOptions& options,
                       std::vector<std::string>& problems) {
  std::set<std::string> backends;
  std::set<std::string> not_hardware;
  for (const DeviceUse& use : uses) {
    if (use.gave_outputs) {
      backends.insert(use.device->backend());
      backends.emplace(PathTo(*use.device).backend);
    }
    if (use.device->simulated())
      not_hardware.insert(absl::StrCat(use.file, " is simulated"));
    if (use.device->imported()) {
      not_hardware.insert(absl::StrCat(
          use.file, " is imported, and does not say what device made it"));
    }
  }
  for (const std::string& backend : options.required_backends) {
    if (!backends.contains(backend))
      problems.push_back(absl::StrCat("--require: nothing ran on ", backend));
  }
  for (const std::string& cause : not_hardware) {
    if (options.require_hardware)
      problems.push_back(absl::StrCat("--require-hardware: ", cause));
  }
}

absl::StatusOr<Comparison> Compare(const std::vector<std::string>& paths,
                                   CompareOptions options) {
  Comparison comparison;
  std::deque<File> files;
  for (const std::string& path : paths) {
    File& file = files.emplace_back();
    ASSIGN_OR_RETURN(file.reader, CaptureReader::Open(path));
    ASSIGN_OR_RETURN(
        file.planner,
        Planner::Create(*file.reader, {.policy = &options.policy}));
    // Equal ids would pass for equal outputs even if the bytes were lost.
    if (const absl::Status whole = file.reader->Verify(); !whole.ok()) {
      comparison.problems.emplace_back(whole.message());
      comparison.is_damaged |= !file.reader->damage().ok();
    }
  }
  const std::vector<Side> sides = Arrange(files);
  comparison.reference = sides[0].column;
  std::set<uint64_t> indexes;
  std::map<const pb::Device*, DeviceUse> devices;
  for (size_t i = 0; i < sides.size(); ++i) {
    if (i > 0) comparison.columns.push_back(sides[i].column);
    for (const auto& [index, launch] : sides[i].launches) {
      indexes.insert(index);
      const pb::Device* device = &launch.device();
      devices.try_emplace(device, DeviceUse{launch.reader().path(), device})
          .first->second.gave_outputs |= launch.entry().has_outputs();
    }
  }
  // What an extract leaves out is not missing, unless another column has it.
  std::erase_if(indexes, [&](uint64_t index) {
    const auto leaves_out = [&](const Side& s) { return s.LeavesOut(index); };
    return leaves_out(sides[0]) ||
           (sides.size() > 1 &&
            std::all_of(sides.begin() + 1, sides.end(), leaves_out));
  });
  Headlines headlines;
  Progress progress("comparing", indexes.size());
  for (const uint64_t index : indexes) {
    progress.Advance();
    ASSIGN_OR_RETURN(comparison.rows.emplace_back(),
                     CompareRow(index, sides, options.policy, headlines));
  }
  comparison.headlines = headlines.sentences();
  comparison.notes = options.policy.UnusedRules();
  if (comparison.VerifiedCount() == 0 &&
      std::ranges::all_of(comparison.rows, &Comparison::Row::passes)) {
    comparison.problems.emplace_back(
        sides.size() == 1 ? "nothing to verify: give a capture, and at least "
                            "one result of replaying it"
                          : "nothing to verify: no launch was compared; for "
                            "--hashes recordings, add --runs");
  }
  std::vector<DeviceUse> uses;
  uses.reserve(devices.size());
  for (const auto& [device, use] : devices) uses.push_back(use);
  CheckRequirements(uses, options, comparison.problems);

  const CaptureReader& reference = *sides[0].files[0]->reader;
  comparison.command.assign(reference.process().command().begin(),
                            reference.process().command().end());
  for (const HistoryEntry& entry : reference.launches()) {
    comparison.AddToHistory(entry);
  }
  comparison.kernels = reference.kernels();
  return comparison;
}

}  // namespace omprr
