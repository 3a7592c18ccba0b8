#include "replayer/explain/derived_launch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/run/chunk_source.h"

namespace omprr {
namespace {

absl::StatusOr<Descriptor> OpenScratch() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = absl::StrCat(folder == nullptr ? "/tmp" : folder,
                                  "/omprr-derived-XXXXXX");
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file.valid()) return ErrnoStatus(path);
  unlink(path.c_str());
  return file;
}

// Both images must take its value from the plan.
bool IsRestored(const pb::Plan::Variable& variable) {
  return !variable.is_absent() && variable.from_image().empty() &&
         variable.ambiguous().empty();
}

std::string Describe(const pb::Difference& difference) {
  return absl::StrCat(
      Counted(difference.count(), "value"), " of ", difference.variable(),
      difference.has_max_ulp()
          ? absl::StrCat(" by up to ", Grouped(difference.max_ulp()), " ULP")
          : "");
}

}  // namespace

absl::StatusOr<std::unique_ptr<DerivedLaunch>> DerivedLaunch::Create(
    const CaptureReader& capture, const RecordedLaunch& launch,
    const Rig& reference, const Plan& other, const pb::Request& request) {
  absl::StatusOr<std::unique_ptr<DerivedLaunch>> best = absl::NotFoundError(
      "the recorded build fails on them, or makes a NaN or an infinity");
  for (const Perturbation how :
       {Perturbation::kGentle, Perturbation::kBold, Perturbation::kSlight}) {
    if (how == Perturbation::kSlight && best.ok()) break;
    ASSIGN_OR_RETURN(Descriptor scratch, OpenScratch());
    std::unique_ptr<DerivedLaunch> derived(
        new DerivedLaunch(std::move(scratch), other.message.inputs()));
    ASSIGN_OR_RETURN(
        const bool has_moved,
        derived->PerturbInputs(capture, launch, reference.plan, other, how));
    if (!has_moved && how == Perturbation::kGentle) {
      return absl::NotFoundError(
          "it has no data that is known to be floating-point");
    }
    if (!has_moved) continue;
    ASSIGN_OR_RETURN(const bool is_usable,
                     derived->RunReference(reference, request));
    if (!is_usable) continue;
    best = std::move(derived);
    if ((*best)->has_effect_) break;
  }
  return best;
}

void DerivedLaunch::ApplyTo(Plan& plan) const {
  *plan.message.mutable_inputs() = inputs_;
  *plan.message.mutable_expected() = outputs_;
  plan.message.set_scratch_path(
      absl::StrCat("/proc/", getpid(), "/fd/", scratch_.get()));
}

absl::StatusOr<bool> DerivedLaunch::PerturbInputs(const CaptureReader& capture,
                                                  const RecordedLaunch& launch,
                                                  const Plan& reference,
                                                  const Plan& other,
                                                  Perturbation how) {
  bool has_moved = false;
  // Each variable has its own, or a copy between two would still do nothing.
  uint64_t seed = launch.entry->launch.index() << 32;
  for (int i = 0; i < inputs_.parameters_size(); ++i) {
    pb::Parameter& parameter = *inputs_.mutable_parameters(i);
    const Type* type = launch.ParameterType(i);
    if (parameter.kind() != pb::Parameter::LITERAL || type == nullptr ||
        type->size > kWordSize) {
      continue;
    }
    std::string bytes(AsBytes(parameter.value()));
    Perturb({type, 0, true}, 0, how, ++seed, {bytes.data(), type->size});
    has_moved |= bytes != AsBytes(parameter.value());
    parameter.set_value(Load<uint64_t>(bytes.data()));
  }
  for (int i = 0; i < inputs_.regions_size(); ++i) {
    const pb::Contents& recorded = launch.inputs.regions(i).contents();
    pb::Contents& contents = *inputs_.mutable_regions(i)->mutable_contents();
    for (int k = 0; k < contents.chunk_offsets_size(); ++k)
      offsets_.emplace(ChunkIdAt(contents, k), contents.chunk_offsets(k));
    if (!IsRestored(reference.message.variables(i)) ||
        !IsRestored(other.message.variables(i))) {
      continue;
    }
    contents.Clear();
    ++seed;
    for (uint64_t k = 0; k < ChunkCount(recorded.size()); ++k) {
      ASSIGN_OR_RETURN(const std::string_view stored,
                       capture.ReadChunk(recorded, k));
      std::string chunk(stored);
      Perturb(launch.variables[i].shape, k * kChunkSize, how, seed, chunk);
      has_moved |= chunk != stored;
      RETURN_IF_ERROR(Keep(chunk));
      AppendChunkId(HashChunk(chunk), chunk.size(), contents);
    }
    Locate(contents);
  }
  return has_moved;
}

absl::StatusOr<bool> DerivedLaunch::RunReference(Rig rig,
                                                 const pb::Request& request) {
  // No change is expected yet, so each difference is an effect of the kernel's.
  ApplyTo(rig.plan);
  absl::Status kept;
  const Attempt attempt = rig.Run(
      request, [&](std::string_view chunk) { kept.Update(Keep(chunk)); });
  RETURN_IF_ERROR(kept);
  // Devices give NaNs other bits, and the real inputs made none.
  if (!attempt.is_clean() ||
      std::ranges::any_of(attempt.run->differences(),
                          &pb::Difference::non_finite_count)) {
    return false;
  }
  has_effect_ = std::ranges::any_of(attempt.run->differences(),
                                    &pb::Difference::has_fingerprint);
  outputs_ = attempt.run->outputs();
  for (pb::Outputs::Change& change : *outputs_.mutable_changes())
    Locate(*change.mutable_contents());
  return true;
}

absl::Status DerivedLaunch::Keep(std::string_view chunk) {
  if (!offsets_.emplace(HashChunk(chunk), kInScratch | scratch_size_).second)
    return absl::OkStatus();
  RETURN_IF_ERROR(WithContext("the temporary file of derived inputs",
                              WriteAt(scratch_.get(), scratch_size_, chunk)));
  scratch_size_ += chunk.size();
  return absl::OkStatus();
}

void DerivedLaunch::Locate(pb::Contents& contents) const {
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i)
    contents.add_chunk_offsets(offsets_.at(ChunkIdAt(contents, i)));
}

void AddDerivedEvidence(const Dossier& derived, Dossier& dossier) {
  constexpr size_t kMostNamed = 4;
  for (Evidence evidence : derived.evidence()) {
    const auto is_known = [&](const Evidence& known) {
      return known.reason == evidence.reason && known.text == evidence.text;
    };
    if (evidence.reason == pb::RUNS_DISAGREE ||
        std::ranges::any_of(dossier.evidence(), is_known)) {
      continue;
    }
    evidence.text.insert(0, "on derived inputs, ");
    dossier.Add(std::move(evidence));
  }
  if (!derived.differences.has_value()) return;
  Evidence evidence = {pb::DIFFERS_ON_DERIVED_INPUTS};
  std::vector<std::string> parts;
  for (const pb::Difference& difference : *derived.differences) {
    if (!difference.has_fingerprint()) continue;
    if (parts.size() < kMostNamed) parts.push_back(Describe(difference));
    evidence.spreads.insert(evidence.spreads.end(),
                            difference.spreads().begin(),
                            difference.spreads().end());
  }
  if (parts.empty()) return;
  evidence.text = absl::StrCat(
      "on derived inputs, it ",
      derived.Has(pb::RUNS_DISAGREE) ? "varies from run to run, and " : "",
      "differs from the recorded build in ", absl::StrJoin(parts, ", and in "));
  dossier.Add(std::move(evidence));
}

}  // namespace omprr
