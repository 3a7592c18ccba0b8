#include "replayer/compare/runs/hash_comparer.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "replayer/verdict/summary.h"

namespace omprr {
namespace {

std::array<uint64_t, 4> Identity(const HashedValue& a, const HashedValue& b) {
  return {a.hash->hash(), a.hash->targets(), b.hash->hash(), b.hash->targets()};
}

bool IsTolerated(const HashedValue& a, const HashedValue& b,
                 const Tolerance& tolerance) {
  return a.summary != nullptr && b.summary != nullptr && a.width == b.width &&
         a.hash->targets() == b.hash->targets() &&
         MayBeWithin(*a.summary, *b.summary, a.width, tolerance);
}

// What one kernel wrote there, the other may have written anywhere.
void DoubtLoneGlobals(const HashedLaunch& own, const HashedLaunch& other,
                      Dossier& dossier) {
  for (const auto& [key, after] : own.after) {
    if (after.hash->is_global() && !other.after.contains(key) &&
        own.before.contains(key) && !own.before.at(key).Equals(after)) {
      dossier.Add(pb::LOST_VARIABLE, absl::StrCat("it changed ", key.first,
                                                  ", which only one run has"));
    }
  }
}

bool HasSummary(const HashedLaunch::Values& values, std::string_view name) {
  const auto value = values.find({name, 0});
  return value != values.end() && value->second.summary != nullptr;
}

}  // namespace

void HashComparer::Compare(const HashedLaunch& a, const HashedLaunch& b,
                           const Allowances& allowances, Dossier& dossier) {
  DoubtLoneGlobals(a, b, dossier);
  DoubtLoneGlobals(b, a, dossier);
  const auto is_allowed = [&](const pb::Difference& difference) {
    return difference.beyond_tolerance() == 0 ||
           allowances(difference.variable()).expected_because.has_value();
  };
  std::vector<pb::Difference> inputs =
      Differences(a.before, b.before, allowances);
  std::vector<pb::Difference> outputs =
      Differences(a.after, b.after, allowances);
  // What the kernel wholly overwrote, alike in both runs, was an uninitialised
  // output. Nothing can have depended on it.
  if (std::ranges::all_of(outputs, is_allowed)) {
    std::erase_if(inputs, [&](const pb::Difference& input) {
      return a.after.contains({input.variable(), 0});
    });
  }
  const bool blames_inputs = !std::ranges::all_of(inputs, is_allowed);
  if (!blames_inputs && std::ranges::all_of(outputs, is_allowed)) {
    outputs.insert(outputs.end(), inputs.begin(), inputs.end());
    dossier.differences = std::move(outputs);
    return;
  }

  std::string cause =
      "its outputs differ from equal inputs, so the cause is the kernel";
  if (blames_inputs) {
    cause =
        accepted_.empty()
            ? "its inputs differ, so the cause is on the host or in a library"
            : "its inputs differ, so the cause is on the host or in a "
              "library, or they carry an earlier difference further than the "
              "policy allows";
  } else if (!inputs.empty()) {
    cause =
        "its outputs differ by more than the policy allows, so the kernel is "
        "the cause, or magnifies what its inputs were allowed";
  } else if (dossier.Has(pb::HOST_POINTER_UNCHECKED)) {
    cause += ", or host memory that it reads";
  }
  dossier.differences = std::move(blames_inputs ? inputs : outputs);
  std::erase_if(*dossier.differences, is_allowed);
  std::vector<std::string> names;
  for (const pb::Difference& difference : *dossier.differences) {
    const std::string& name = names.emplace_back(difference.variable());
    const Tolerance tolerance = allowances(name).tolerance;
    if ((tolerance.ulp || tolerance.absolute || tolerance.relative) &&
        !(HasSummary(a.before, name) && HasSummary(b.before, name))) {
      names.back() +=
          " (which no tolerance covers, since it has no summary as only "
          "floats or only doubles)";
    }
  }
  dossier.Add(blames_inputs ? pb::INPUTS_DIFFER : pb::OUTPUTS_DIFFER,
              absl::StrCat(cause, ": ", absl::StrJoin(names, ", ")));
}

void HashComparer::Accept(const HashedLaunch& a, const HashedLaunch& b) {
  for (const auto& [key, value] : a.after) {
    const auto other = b.after.find(key);
    if (other != b.after.end() && !value.Equals(other->second))
      accepted_.insert(Identity(value, other->second));
  }
}

std::vector<pb::Difference> HashComparer::Differences(
    const HashedLaunch::Values& a, const HashedLaunch::Values& b,
    const Allowances& allowances) const {
  std::map<std::string_view, bool> is_beyond;
  for (const auto& [key, value] : a) {
    const auto other = b.find(key);
    if (other == b.end() || value.Equals(other->second)) continue;
    is_beyond[key.first] |=
        !accepted_.contains(Identity(value, other->second)) &&
        !IsTolerated(value, other->second,
                     allowances(value.hash->name()).tolerance);
  }
  for (const auto& [own, others] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const auto& [key, value] : *own) {
      // One target's optimiser may have done away with a static variable.
      if (!others->contains(key) && !value.hash->is_global())
        is_beyond[key.first] = true;
    }
  }
  std::vector<pb::Difference> differences;
  for (const auto& [name, beyond] : is_beyond) {
    pb::Difference& difference = differences.emplace_back();
    difference.set_variable(std::string(name));
    difference.set_beyond_tolerance(beyond);
  }
  return differences;
}

}  // namespace omprr
