#include "replayer/compare/launch_pair.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/explain/hints.h"
#include "replayer/plan/uncaptured.h"
#include "replayer/verdict/findings.h"
#include "replayer/verdict/judge.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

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

absl::StatusOr<std::vector<pb::Difference>> FindDifferences(
    const Located& reference, const RecordedLaunch& launch,
    const Located& other, const pb::Inputs& inputs,
    const Allowances& allowances) {
  ASSIGN_OR_RETURN(const pb::Outputs outputs,
                   other.reader().ReadOutputs(other.entry(), inputs));
  std::vector<pb::Difference> differences;
  for (int region = 0; region < inputs.regions_size(); ++region) {
    if (inputs.regions(region).kind() == pb::Region::PRIVATE) continue;
    const pb::Contents& expected =
        ContentsAfter(launch.inputs, *launch.outputs, region);
    const pb::Contents& actual = ContentsAfter(inputs, outputs, region);
    const auto& [name, shape] = launch.variables[region];
    DifferenceFinder finder(name, shape, expected.size(),
                            allowances(name).tolerance);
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
  AddHints(differences);
  return differences;
}

// What is known of the launch whatever the other file holds.
Dossier OwnEvidence(const Located& launch, const std::string& prefix) {
  Dossier dossier;
  const HistoryEntry& entry = launch.entry();
  if (launch.is_replayed() && entry.completion.has_value()) {
    dossier.AddStored(*entry.completion, prefix);
  } else {
    dossier.AddCaveats(entry.caveats());
  }
  if (!entry.has_outputs() && !IsVoid(dossier))
    dossier.Add(pb::NOT_COMPARED,
                launch.reader().path() + " has no output for it");
  return dossier;
}

// Spreads are measured from the recording, and two results can lie on opposite
// sides of that.
Evidence BetweenResults(Evidence evidence) {
  for (pb::Evidence::Spread& spread : evidence.spreads) {
    if (!spread.has_ulp()) continue;
    spread.set_ulp(std::min(spread.ulp(), UINT64_MAX / 2) * 2);
    spread.set_absolute(2 * spread.absolute());
    spread.set_relative(2 * spread.relative());
  }
  return evidence;
}

bool IsSameExecution(const Located& a, const Located& b) {
  const HistoryEntry& x = a.entry();
  const HistoryEntry& y = b.entry();
  return x.launch.start_nanoseconds() > 0 &&
         x.launch.start_nanoseconds() == y.launch.start_nanoseconds() &&
         x.completion.has_value() && y.completion.has_value() &&
         x.completion->duration_nanoseconds() ==
             y.completion->duration_nanoseconds();
}

bool IsSameBuild(const pb::Module& a, const pb::Module& b) {
  return std::ranges::any_of(a.images(), [&](const pb::Image& image) {
    return std::ranges::count(b.images(), image.hash(), &pb::Image::hash) > 0;
  });
}

bool ReachesHost(const Located& launch) {
  return ReachesHostMemory(launch.device(), launch.module().unified_memory());
}

// The recorder knows no types, and can take numbers for an address. A hashed
// launch does not list its memory, so this goes by the kernel's parameters.
bool MayHoldAddress(const Located& launch, const std::string& name) {
  const absl::StatusOr<ModuleCode*> code =
      launch.file->code.Module(launch.kernel().module_id());
  const Signature signature =
      code.ok() ? (*code)->Parameters(launch.kernel().symbol()) : std::nullopt;
  if (!signature.has_value()) return true;
  const auto parameter =
      std::ranges::find(*signature, name, &KernelParameter::name);
  if (parameter == signature->end()) return true;
  if (!parameter->type->is_address())
    return omprr::MayHoldAddress(*parameter->type);
  // Format 1 does not say whether the pointer itself is meant. It is, unless it
  // led to captured memory.
  const HistoryEntry& entry = launch.entry();
  const bool is_memory = launch.module().has_is_library() ||
                         (entry.completion.has_value() &&
                          std::ranges::count(entry.completion->hashes(), name,
                                             &pb::VariableHash::name) > 0);
  return !is_memory || omprr::MayHoldAddress(*parameter->type->element);
}

}  // namespace

void DoubtUnreplayed(const Located& a, const Located& b, Dossier& dossier) {
  if (IsSameExecution(a, b)) {
    dossier.Add(
        pb::SAME_EXECUTION,
        absl::StrCat(a.reader().path(), " and ", b.reader().path(),
                     " hold the same run of it, so nothing was compared"));
  }
  if (a.is_replayed() || b.is_replayed()) return;
  // A kernel that finished where it could not follow host pointers follows
  // none.
  const bool is_cleared = IsSameBuild(a.module(), b.module()) &&
                          !(ReachesHost(a) && ReachesHost(b));
  for (const Located& launch : {a, b}) {
    DoubtUncapturedMemory(
        launch.entry(), ReachesHost(launch) && !is_cleared,
        [&](const std::string& name) { return MayHoldAddress(launch, name); },
        "a replay of the captured launch would tell", dossier);
  }
}

absl::StatusOr<Dossier> CompareLaunch(const Located& reference,
                                      const Located& other, Policy& policy) {
  Dossier dossier;
  const auto add = [&](const Evidence& evidence) {
    dossier.Add(reference.is_replayed() ? BetweenResults(evidence) : evidence);
  };
  const Dossier own = OwnEvidence(other, "");
  std::ranges::for_each(own.evidence(), add);
  const Dossier standard = OwnEvidence(reference, "in the reference: ");
  dossier.findings = own.findings;
  dossier.findings.insert(dossier.findings.end(), standard.findings.begin(),
                          standard.findings.end());
  GroupFindings(dossier.findings);
  if (IsVoid(dossier)) return dossier;
  if (IsVoid(standard)) {
    dossier.Add(
        pb::REFERENCE_UNUSABLE,
        "in the reference: " + Judge(OwnEvidence(reference, "")).reason());
    return dossier;
  }
  for (const Evidence& evidence : standard.evidence()) {
    if (evidence.reason != pb::REMARK) add(evidence);
  }
  DoubtUnreplayed(reference, other, dossier);

  ASSIGN_OR_RETURN(
      const RecordedLaunch launch,
      RecordedLaunch::Read(reference.file->code, reference.entry(),
                           {.policy = &policy, .device = &other.device()}));
  ASSIGN_OR_RETURN(const pb::Inputs inputs,
                   other.reader().ReadInputs(other.entry()));
  if (const auto what =
          InputDifference(reference, launch.inputs, other, inputs)) {
    return absl::InvalidArgumentError(
        absl::StrCat(other.reader().path(), ": the inputs of launch ",
                     other.entry().launch.index(), " are not those in ",
                     reference.reader().path(), " (", *what,
                     " differs), so its outputs cannot be compared. Replay one "
                     "capture on each device, or use "
                     "`record --hashes` and `compare --runs`"));
  }
  ASSIGN_OR_RETURN(
      dossier.differences,
      FindDifferences(reference, launch, other, inputs,
                      policy.For({reference.kernel(), other.device()})));
  // A result shows as unchanged a variable that its image did not have.
  for (const Evidence& evidence : dossier.evidence()) {
    if (evidence.reason != pb::LOST_VARIABLE) continue;
    std::erase_if(*dossier.differences, [&](const pb::Difference& difference) {
      return std::ranges::count(evidence.spreads, difference.variable(),
                                &pb::Evidence::Spread::variable) > 0;
    });
  }
  return dossier;
}

}  // namespace omprr
