#include "replayer/explain/arithmetic.h"

#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace omprr {
namespace {

pb::Request Varied(pb::Request request, const std::string& instructions,
                   bool away_from_zero) {
  request.set_varied_instructions(instructions);
  request.set_away_from_zero(away_from_zero);
  return request;
}

// Those that move the outputs by themselves, or else all that ran.
std::vector<std::string> Culprits(const Rig& rig, const Attempt& base,
                                  const Attempt& moved) {
  const auto& all =
      (moved.run.ok() && base.run->approximate_instructions().empty() ? moved
                                                                      : base)
          .run->approximate_instructions();
  std::vector<std::string> culprits;
  for (const std::string& instruction : all) {
    if (all.size() > 1 && base.matches() &&
        !SameValues(base, rig.Run(Varied(base.request, instruction,
                                         moved.request.away_from_zero())))) {
      culprits.push_back(instruction);
    }
  }
  return culprits.empty() ? std::vector<std::string>(all.begin(), all.end())
                          : culprits;
}

void AddSpreads(const pb::Run& run, Evidence& evidence) {
  for (const pb::Difference& difference : run.differences())
    evidence.spreads.insert(evidence.spreads.end(),
                            difference.spreads().begin(),
                            difference.spreads().end());
}

void Probe(const Rig& rig, const Attempt& base, std::string_view whose,
           Dossier& dossier) {
  if (!base.is_clean() || base.run->approximate_instructions().empty()) return;
  Evidence evidence = {pb::APPROXIMATE_INSTRUCTION};
  std::optional<Attempt> moved;
  bool is_bounded = true;
  for (const bool away_from_zero : {true, false}) {
    Attempt varied = rig.Run(Varied(base.request, "*", away_from_zero));
    if (SameValues(base, varied)) continue;
    is_bounded &= varied.is_clean();
    if (varied.is_clean()) AddSpreads(*varied.run, evidence);
    moved = std::move(varied);
  }
  if (!moved.has_value()) return;
  AddSpreads(*base.run, evidence);
  if (!is_bounded) evidence.spreads.clear();
  const std::vector<std::string> culprits = Culprits(rig, base, *moved);
  evidence.text = absl::StrCat(
      "on hardware ", whose,
      " may be other than the simulator's, because they depend on ",
      culprits.size() > 1 && !base.matches() ? "one of " : "",
      absl::StrJoin(culprits, ", "), ", which a card may compute otherwise");
  dossier.Add(std::move(evidence));
}

}  // namespace

void ProbeArithmetic(const Subject& subject, const Attempt& base,
                     Dossier& dossier) {
  const pb::Device& recorded = *subject.launch.device;
  const pb::Device& device = subject.rig.device;
  const bool is_same_kind = recorded.backend() == device.backend();
  // One simulator on both sides errs alike. A card on this side has spoken for
  // itself.
  if (is_same_kind && recorded.simulated()) return;
  if (device.simulated()) Probe(subject.rig, base, "the outputs", dossier);
  if (!recorded.simulated()) return;
  if (const Rig* rig = subject.recorded_simulator()) {
    pb::Request request;
    request.set_divert(true);
    *request.mutable_anchors() = base.request.anchors();
    Probe(*rig, rig->Run(request), "the recorded outputs", dossier);
  } else {
    dossier.Add(
        pb::REMARK,
        "the recorded outputs are a simulator's, and were not checked for "
        "approximate instructions");
  }
}

}  // namespace omprr
