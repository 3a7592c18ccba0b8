#include "replayer/compare/runs.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "formats/kernel_name.h"

namespace omprr {
namespace {

using Cause = RunComparison::Divergence::Cause;
using Key = std::pair<std::string, uint64_t>;
using Hashes = google::protobuf::RepeatedPtrField<pb::VariableHash>;

Key KeyOf(const CaptureReader& run, const HistoryEntry& entry) {
  const pb::Kernel& kernel = run.kernels()[entry.launch.kernel_id()];
  return {absl::StrCat(Basename(kernel.file()), "/",
                       KernelName::Of(kernel.symbol()).Id()),
          entry.launch.ordinal()};
}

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
  if (!entry.completion.has_value()) cause = "it did not finish";
  for (const pb::Caveat& caveat : entry.caveats()) {
    if (caveat.kind() != pb::Caveat::HOST_POINTER)
      cause = DescribeCaveat(caveat);
  }
  if (cause.empty()) return std::nullopt;
  return absl::StrCat(run.path(), ": launch ", entry.launch.index(),
                      " proves too little: ", cause);
}

}  // namespace

absl::StatusOr<RunComparison> CompareRuns(const CaptureReader& first,
                                          const CaptureReader& second) {
  RunComparison result;
  for (const CaptureReader* run : {&first, &second}) {
    RETURN_IF_ERROR(run->damage());
    if (std::ranges::none_of(run->history(), [](const auto& e) {
          return e.launch.origin() == pb::Launch::HASHED;
        })) {
      return absl::InvalidArgumentError(
          absl::StrCat(run->path(),
                       ": it holds no hashes; record both runs with `omprr "
                       "record --hashes`"));
    }
    if (const absl::Status ended = run->CheckEnded(); !ended.ok())
      result.problems.emplace_back(ended.message());
  }
  std::map<Key, const HistoryEntry*> unpaired;
  for (const HistoryEntry& entry : second.history())
    unpaired[KeyOf(second, entry)] = &entry;

  bool has_gap = false;
  for (const HistoryEntry& entry : first.history()) {
    const auto pair = unpaired.extract(KeyOf(first, entry));
    if (pair.empty()) {
      result.divergence = {Cause::kSequence, &first, &entry};
      return result;
    }
    const HistoryEntry& other = *pair.mapped();
    std::optional<std::string> gap = Gap(first, entry);
    if (!gap.has_value()) gap = Gap(second, other);
    if (gap.has_value()) {
      if (!std::exchange(has_gap, true)) result.problems.push_back(*gap);
    } else if (const auto difference = CompareLaunch(entry, other)) {
      result.divergence = {
          difference->first,
          &first,
          &entry,
          {difference->second.begin(), difference->second.end()}};
      return result;
    } else {
      ++result.agreeing;
    }
  }
  for (const HistoryEntry& entry : second.history()) {
    if (!unpaired.contains(KeyOf(second, entry))) continue;
    result.divergence = {Cause::kSequence, &second, &entry};
    break;
  }
  return result;
}

}  // namespace omprr
