#include "replayer/explain/headlines.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "replayer/report/names.h"
#include "replayer/verdict/difference.h"
#include "replayer/verdict/judge.h"

namespace omprr {

absl::StatusOr<std::optional<std::string>> FindRecordedNonFinite(
    CaptureReader& capture, const RecordedLaunch& launch) {
  if (!launch.outputs.has_value()) return std::nullopt;
  for (const pb::Outputs::Change& change : launch.outputs->changes()) {
    const RecordedLaunch::Variable& variable =
        launch.variables[change.region()];
    const pb::Contents& before =
        launch.inputs.regions(change.region()).contents();
    if (variable.shape.type == nullptr) continue;
    const Type& element_type = ElementOf(*variable.shape.type);
    if (element_type.is_address() ||
        (element_type.is_number() && element_type.kind != Type::Kind::kFloat)) {
      continue;
    }
    for (uint64_t i = 0; i < ChunkCount(before.size()); ++i) {
      if (ChunkIdAt(before, i) == ChunkIdAt(change.contents(), i)) continue;
      const int64_t start = i * kChunkSize - variable.shape.origin;
      ASSIGN_OR_RETURN(const std::string_view after,
                       capture.ReadChunk(change.contents(), i));
      if (!FindNewNonFinite(*variable.shape.type, start, {}, after).has_value())
        continue;
      // Few chunks get this far, and need what they held before.
      const std::string copy(after);
      ASSIGN_OR_RETURN(const std::string_view old,
                       capture.ReadChunk(before, i));
      if (const std::optional<int64_t> element =
              FindNewNonFinite(*variable.shape.type, start, old, copy)) {
        return variable.name + Subscript(*variable.shape.type, *element);
      }
    }
  }
  return std::nullopt;
}

absl::Status Headlines::AddReference(CaptureReader& capture,
                                     const RecordedLaunch& launch,
                                     const std::string& device) {
  if (non_finite_.has_value()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<std::string> found,
                   FindRecordedNonFinite(capture, launch));
  if (found.has_value())
    NoteNonFinite(NameLaunch(launch.entry->launch.index(), *launch.kernel),
                  device, *found);
  return absl::OkStatus();
}

void Headlines::NoteNonFinite(const std::string& launch,
                              const std::string& device,
                              const std::string& element) {
  if (non_finite_.has_value()) return;
  non_finite_ = absl::StrCat("first NaN or infinity: ", launch, " on ", device,
                             ", in ", element);
}

void Headlines::Add(uint64_t index, const pb::Kernel& kernel,
                    const std::string& device, const pb::Judgement& judgement) {
  const pb::Verdict verdict = judgement.verdict();
  if (verdict != pb::DIFFERENT && verdict != pb::NONDETERMINISTIC) return;
  for (const pb::Difference& difference : judgement.differences()) {
    if (difference.has_first_non_finite_index()) {
      NoteNonFinite(
          NameLaunch(index, kernel), device,
          ElementName(difference, difference.first_non_finite_index()));
    }
    if (Diverges(judgement) && !divergence_.has_value() &&
        difference.beyond_tolerance() > 0 &&
        !difference.has_expected_because()) {
      divergence_ =
          absl::StrCat("first divergence: ", NameLaunch(index, kernel), " on ",
                       device, ", in ", difference.variable(), " (",
                       verdict == pb::DIFFERENT ? KindName(difference.kind())
                                                : "nondeterministic",
                       ")");
    }
  }
  // Its cause need not show in the outputs.
  if (Diverges(judgement) && !divergence_.has_value())
    divergence_ = absl::StrCat("first divergence: ", NameLaunch(index, kernel),
                               " on ", device);
}

void Headlines::AddTo(pb::Report& report) const {
  for (const std::optional<std::string>& sentence :
       {divergence_, non_finite_}) {
    if (sentence.has_value()) report.add_headlines(*sentence);
  }
}

}  // namespace omprr
