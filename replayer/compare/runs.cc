#include "replayer/compare/runs.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

using Cause = RunComparison::Divergence::Cause;
using Key = std::pair<std::string, uint64_t>;
using Hashes = google::protobuf::RepeatedPtrField<pb::VariableHash>;

// The index of each launch of a run, by its kernel's name and its ordinal.
class Unpaired {
 public:
  explicit Unpaired(const CaptureReader& run) {
    for (const HistoryEntry& entry : run.launches()) {
      Of(run, entry)[entry.launch.ordinal()] = entry.launch.index();
    }
  }

  std::optional<uint64_t> Take(const CaptureReader& run,
                               const HistoryEntry& entry) {
    const auto taken = Of(run, entry).extract(entry.launch.ordinal());
    return taken.empty() ? std::nullopt : std::optional(taken.mapped());
  }

  std::optional<uint64_t> First() const {
    std::optional<uint64_t> first;
    for (const auto& [name, launches] : by_name_) {
      for (const auto& [ordinal, index] : launches) {
        first = std::min(first.value_or(index), index);
      }
    }
    return first;
  }

 private:
  using Launches = std::map<uint64_t, uint64_t>;

  Launches& Of(const CaptureReader& run, const HistoryEntry& entry) {
    const pb::Kernel& kernel = run.kernels()[entry.launch.kernel_id()];
    Launches*& launches = by_kernel_[&kernel];
    if (launches == nullptr) {
      launches = &by_name_[absl::StrCat(Basename(kernel.file()), "/",
                                        KernelName::Of(kernel.symbol()).Id())];
    }
    return *launches;
  }

  std::map<std::string, Launches> by_name_;
  std::map<const pb::Kernel*, Launches*> by_kernel_;
};

// By name, and by position among those of one name.
std::map<Key, const pb::VariableHash*> ByName(const Hashes& hashes) {
  std::map<Key, const pb::VariableHash*> variables;
  std::map<std::string, uint64_t> uses;
  for (const pb::VariableHash& hash : hashes)
    variables[{hash.name(), uses[hash.name()]++}] = &hash;
  return variables;
}

std::set<std::string> Differing(const Hashes& a, const Hashes& b) {
  std::set<std::string> names;
  const auto first = ByName(a);
  const auto second = ByName(b);
  for (const auto& [own, others] :
       {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (const auto& [key, hash] : *own) {
      // One target's optimiser may have done away with a static variable.
      const auto other = others->find(key);
      if (other == others->end() ? !hash->is_global()
                                 : other->second->hash() != hash->hash()) {
        names.insert(key.first);
      }
    }
  }
  return names;
}

std::optional<std::pair<Cause, std::set<std::string>>> CompareLaunch(
    const HistoryEntry& a, const HistoryEntry& b) {
  std::set<std::string> inputs =
      Differing(a.launch.hashes(), b.launch.hashes());
  const std::set<std::string> outputs =
      Differing(a.completion->hashes(), b.completion->hashes());
  // What the kernel wholly overwrote, alike in both runs, was an uninitialised
  // output. Nothing can have depended on it.
  if (outputs.empty()) {
    for (const pb::VariableHash& output : a.completion->hashes())
      inputs.erase(output.name());
  }
  if (!inputs.empty()) return {{Cause::kInputs, inputs}};
  if (!outputs.empty()) return {{Cause::kKernel, outputs}};
  return std::nullopt;
}

// Why a launch's hashes say too little.
std::optional<std::string> Gap(const CaptureReader& run,
                               const HistoryEntry& entry) {
  std::string cause;
  if (entry.launch.origin() != pb::Launch::HASHED) cause = "it was not hashed";
  if (!entry.completion.has_value()) {
    cause = entry.end_is_lost ? "its end is lost" : "it did not finish";
  }
  for (const pb::Caveat& caveat : entry.caveats()) {
    if (caveat.kind() != pb::Caveat::HOST_POINTER)
      cause = DescribeCaveat(caveat);
  }
  if (cause.empty()) return std::nullopt;
  return absl::StrCat(run.path(), ": launch ", entry.launch.index(),
                      " proves too little: ", cause);
}

}  // namespace

absl::StatusOr<RunComparison> CompareRuns(CaptureReader& first,
                                          CaptureReader& second) {
  RunComparison result;
  for (CaptureReader* run : {&first, &second}) {
    if (const absl::Status whole = run->Verify(); !whole.ok()) {
      result.problems.emplace_back(whole.message());
      result.is_damaged |= !run->damage().ok();
    }
    if (run->totals().hashed() == 0) {
      RETURN_IF_ERROR(run->damage());
      return absl::InvalidArgumentError(
          absl::StrCat(run->path(),
                       ": it holds no hashes; record both runs with `omprr "
                       "record --hashes`"));
    }
  }
  Unpaired unpaired(second);
  bool has_gap = false;
  Progress progress("comparing", first.totals().launches());
  for (const HistoryEntry& entry : first.launches()) {
    progress.Advance();
    const std::optional<uint64_t> pair = unpaired.Take(first, entry);
    const HistoryEntry* other =
        pair.has_value() ? second.PeekLaunch(*pair) : nullptr;
    if (other == nullptr) {
      // A launch that was lost is no sign that the host took another path.
      if (!second.damage().ok()) continue;
      result.divergence = {Cause::kSequence, &first, &first.Keep(entry)};
      return result;
    }
    std::optional<std::string> gap = Gap(first, entry);
    if (!gap.has_value()) gap = Gap(second, *other);
    if (gap.has_value()) {
      if (!std::exchange(has_gap, true)) result.problems.push_back(*gap);
    } else if (const auto difference = CompareLaunch(entry, *other)) {
      result.divergence = {
          difference->first,
          &first,
          &first.Keep(entry),
          {difference->second.begin(), difference->second.end()}};
      return result;
    } else {
      ++result.agreeing;
    }
  }
  if (const std::optional<uint64_t> extra = unpaired.First();
      extra.has_value() && first.damage().ok()) {
    result.divergence = {Cause::kSequence, &second, second.FindLaunch(*extra)};
  }
  return result;
}

}  // namespace omprr
