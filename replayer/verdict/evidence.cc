#include "replayer/verdict/evidence.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

std::optional<pb::Reason> ReasonFor(pb::Caveat::Kind kind) {
  switch (kind) {
    case pb::Caveat::UNIFIED_MEMORY:
      return pb::UNIFIED_MEMORY;
    case pb::Caveat::HIDDEN_STATE:
      return pb::HIDDEN_STATE;
    case pb::Caveat::OVERLAPPED:
      return pb::OVERLAPPED;
    case pb::Caveat::MISSING_INPUT:
      return pb::MISSING_INPUT;
    case pb::Caveat::MISSING_OUTPUT:
      return pb::MISSING_OUTPUT;
    case pb::Caveat::UNSEEN_ALLOCATIONS:
      return pb::UNSEEN_ALLOCATIONS;
    case pb::Caveat::HOST_POINTER:
    case pb::Caveat::DEVICE_HEAP:
      return std::nullopt;
  }
  return pb::HIDDEN_STATE;
}

// A result of format 1 has only a verdict and its text.
std::optional<pb::Reason> ReasonFor(pb::Verdict verdict) {
  switch (verdict) {
    case pb::IDENTICAL:
    case pb::WITHIN_TOLERANCE:
      return std::nullopt;
    case pb::DIFFERENT:
      return pb::READS_OUTSIDE;
    case pb::NONDETERMINISTIC:
      return pb::RUNS_DISAGREE;
    case pb::FAILED:
      return pb::FAILED_IN_REPLAY;
    case pb::INCOMPLETE:
      return pb::DOUBTED_IN_REPLAY;
    case pb::SKIPPED:
      return pb::SKIPPED_BY_POLICY;
  }
  return pb::DOUBTED_IN_REPLAY;
}

}  // namespace

Evidence AboutVariable(pb::Reason reason, const std::string& variable,
                       std::string text) {
  Evidence evidence = {reason, std::move(text)};
  evidence.spreads.emplace_back().set_variable(variable);
  return evidence;
}

void Dossier::Add(Evidence evidence) {
  const bool is_known =
      evidence.spreads.empty() &&
      std::ranges::any_of(evidence_, [&](const Evidence& e) {
        return e.reason == evidence.reason && e.text == evidence.text;
      });
  if (!is_known) evidence_.push_back(std::move(evidence));
}

void Dossier::Add(const Dossier& other) {
  for (const Evidence& evidence : other.evidence_) Add(evidence);
}

void Dossier::AddCaveats(const std::vector<pb::Caveat>& caveats) {
  for (const pb::Caveat& caveat : caveats) {
    // A kind from a later version reads as absent.
    const std::optional<pb::Reason> reason =
        caveat.has_kind() ? ReasonFor(caveat.kind()) : pb::HIDDEN_STATE;
    if (reason.has_value()) Add(*reason, DescribeCaveat(caveat));
  }
}

void Dossier::AddStored(const pb::Completion& result,
                        const std::string& prefix) {
  const auto add = [&](Evidence evidence) {
    // Only the policy of the command at hand can let a launch off.
    if (evidence.reason == pb::SKIPPED_BY_POLICY) {
      evidence = {pb::NOT_COMPARED,
                  "its replay's policy skipped it: " + evidence.text};
    }
    // The capture was damaged, but the result is not.
    if (evidence.reason == pb::DAMAGED_FILE)
      evidence.reason = pb::FAILED_IN_REPLAY;
    evidence.text.insert(0, prefix);
    Add(std::move(evidence));
  };
  findings.insert(findings.end(), result.findings().begin(),
                  result.findings().end());
  for (const pb::Evidence& stored : result.evidence()) {
    pb::Reason reason = pb::DOUBTED_IN_REPLAY;
    pb::Reason_Parse(absl::AsciiStrToUpper(stored.code()), &reason);
    add({reason,
         stored.text(),
         {stored.spreads().begin(), stored.spreads().end()}});
  }
  if (!result.evidence().empty() || !result.has_verdict()) return;
  const std::optional<pb::Reason> reason = ReasonFor(result.verdict());
  if (reason.has_value() &&
      (result.verdict() != pb::DIFFERENT || !result.reason().empty())) {
    add({*reason, result.reason()});
  }
}

void Dossier::AddObstacle(const absl::Status& error) {
  pb::Reason reason = pb::NO_CODE;
  if (absl::IsFailedPrecondition(error)) reason = pb::CANNOT_BIND;
  if (absl::IsDataLoss(error)) reason = pb::DAMAGED_FILE;
  Add(reason, std::string(error.message()));
}

bool Dossier::Has(pb::Reason reason) const {
  return std::ranges::count(evidence_, reason, &Evidence::reason) > 0;
}

std::string ReasonCode(pb::Reason reason) {
  return absl::AsciiStrToLower(pb::Reason_Name(reason));
}

pb::Evidence Stored(const Evidence& evidence) {
  pb::Evidence stored;
  stored.set_code(ReasonCode(evidence.reason));
  stored.set_text(evidence.text);
  stored.mutable_spreads()->Assign(evidence.spreads.begin(),
                                   evidence.spreads.end());
  return stored;
}

}  // namespace omprr
