#include "replayer/run/heap_objects.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/status_macros.h"
#include "formats/capture/history.h"

namespace omprr {

void AdoptHeapObjects(const StagedLaunch& launch) {
  std::vector<MemoryRange> objects;
  for (int i = 0; i < launch.plan.inputs().regions_size(); ++i) {
    if (launch.region(i).has_place() && launch.addresses.Of(i) != 0)
      objects.push_back(
          {launch.addresses.Of(i), launch.region(i).contents().size()});
  }
  // As a number it is large, and as a pointer it faults.
  constexpr char kScrambled = 0x4b;
  launch.device.AdoptObjects(objects,
                             launch.request.scramble_heap() ? kScrambled : 0);
}

absl::Status BindNewObjects(const StagedLaunch& launch) {
  const pb::Inputs& inputs = launch.plan.inputs();
  RangeMap<int> unbound;
  for (int i = 0; i < inputs.regions_size(); ++i) {
    if (inputs.regions(i).is_new())
      unbound.Insert(inputs.regions(i).address(),
                     inputs.regions(i).contents().size(), i);
  }
  absl::flat_hash_set<uint64_t> taken;
  const auto bind = [&](uint64_t recorded, uint64_t replayed) {
    const auto* object = unbound.ContainingOrEndingAt(recorded);
    if (object == nullptr) return;
    const std::optional<MemoryRange> found =
        launch.device.FindNewObject(replayed);
    if (!found.has_value() || found->size != object->size ||
        replayed - found->address != recorded - object->begin ||
        !taken.insert(found->address).second) {
      return;
    }
    launch.addresses.Bind(object->value, found->address);
    unbound.Erase(object->begin);
  };
  // An object comes after the one that first led to it.
  std::string actual;
  for (const pb::Outputs::Change& change : launch.plan.expected().changes()) {
    const uint64_t address = launch.addresses.Of(change.region());
    for (uint64_t i = 0; address != 0 && !unbound.empty() &&
                         i < ChunkCount(change.contents().size());
         ++i) {
      ASSIGN_OR_RETURN(const std::string_view expected,
                       launch.chunks.Read(change.contents(), i));
      actual.resize(expected.size());
      RETURN_IF_ERROR(launch.device.Read(address + i * kChunkSize, actual));
      ForEachWord(inputs.regions(change.region()).address() + i * kChunkSize,
                  expected, [&](size_t at, uint64_t word) {
                    bind(word, Load<uint64_t>(&actual[at]));
                  });
    }
  }
  return absl::OkStatus();
}

}  // namespace omprr
