#include "replayer/run/verify.h"

#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "formats/capture/history.h"
#include "replayer/run/suspect_bytes.h"

namespace omprr {
namespace {

using ChunkSink = std::function<absl::Status(std::string_view)>;

Tolerance ToleranceOf(const pb::Plan::Variable& variable) {
  Tolerance tolerance = {.nans_equal = variable.nans_equal()};
  if (variable.has_ulp()) tolerance.ulp = variable.ulp();
  if (variable.has_absolute()) tolerance.absolute = variable.absolute();
  if (variable.has_relative()) tolerance.relative = variable.relative();
  return tolerance;
}

class RegionVerifier {
 public:
  RegionVerifier(const StagedLaunch& launch, int index,
                 const RangeMap<int>& unbound, pb::Run& run)
      : launch_(launch),
        unbound_(unbound),
        index_(index),
        run_(run),
        variable_(launch.plan.variables(index)),
        shape_(launch.ShapeOf(index)),
        before_(launch.region(index).contents()),
        expected_(ContentsAfter(launch.plan.inputs(), launch.plan.expected(),
                                index)) {}

  absl::Status Run(const ChunkSink& store, Progress& progress) {
    DifferenceFinder finder(variable_.name(), shape_, expected_.size(),
                            ToleranceOf(variable_));
    pb::Contents after;
    const bool counts_non_finite =
        launch_.request.has_trace() && shape_.type != nullptr;
    const auto expected_id = [&](uint64_t i) {
      return counts_non_finite ? std::nullopt
                               : std::optional(ChunkIdAt(expected_, i));
    };
    const auto verify = [&](uint64_t i, std::string_view bytes) {
      const uint64_t length = ChunkLength(expected_.size(), i);
      progress.Advance(length);
      if (counts_non_finite) {
        run_.set_non_finite_values(
            run_.non_finite_values() +
            CountNonFinite(*shape_.type, i * kChunkSize - shape_.origin,
                           bytes));
      }
      ASSIGN_OR_RETURN(const bool is_same, CompareChunk(i, bytes, finder));
      AppendChunkId(is_same ? ChunkIdAt(expected_, i) : HashChunk(actual_),
                    length, after);
      return is_same ? absl::OkStatus() : store(actual_);
    };
    RETURN_IF_ERROR(launch_.transfers.Read(
        {launch_.addresses.Of(index_), expected_.size()}, expected_id, verify));
    if (std::optional<pb::Difference> difference = finder.result();
        difference.has_value() && launch_.plan.has_expected()) {
      *run_.add_differences() = *std::move(difference);
    }
    if (after.chunk_ids() != before_.chunk_ids()) {
      pb::Outputs::Change& change = *run_.mutable_outputs()->add_changes();
      change.set_region(index_);
      *change.mutable_contents() = std::move(after);
    }
    return absl::OkStatus();
  }

 private:
  // If they differ, it leaves in actual_ what the recorded run would have had
  // there.
  absl::StatusOr<bool> CompareChunk(uint64_t i, std::string_view bytes,
                                    DifferenceFinder& finder) {
    const ChunkId id = ChunkIdAt(expected_, i);
    // No bytes mean that the device has found this id.
    if (bytes.empty() || id == HashChunk(bytes)) {
      // Damage to the capture is reported whatever the verdict.
      if (id != ChunkIdAt(before_, i))
        RETURN_IF_ERROR(launch_.chunks.Read(expected_, i).status());
      return true;
    }
    const bool is_on_host = IsInHostMemory(launch_.region(index_));
    const bool needs_before =
        is_on_host || launch_.ScramblesUnwritten(index_) ||
        !variable_.from_image().empty() || !variable_.ambiguous().empty();
    std::string before;
    if (needs_before) {
      ASSIGN_OR_RETURN(before, launch_.chunks.Read(before_, i));
    }
    ASSIGN_OR_RETURN(const std::string_view expected,
                     launch_.chunks.Read(expected_, i));
    actual_ = bytes;
    const uint64_t offset = i * kChunkSize;
    if (launch_.ScramblesUnwritten(index_)) UndoScrambling(i, before, expected);
    // A new initialiser is no difference where neither kernel touches it.
    launch_.ForEachPartFromImage(
        index_, offset, actual_.size(),
        [&](size_t at, std::string_view initial) {
          if (before.compare(at, initial.size(), expected, at,
                             initial.size()) != 0)
            return;
          if (actual_.compare(at, initial.size(), initial) == 0)
            expected.copy(&actual_[at], initial.size(), at);
        });
    UndoRelocation(offset, expected);
    if (actual_ == expected) return true;
    if (is_on_host) NoteUnrepeatedChange(before, expected);
    finder.Compare(offset, expected, actual_);
    return false;
  }

  void NoteUnrepeatedChange(std::string_view before,
                            std::string_view expected) {
    for (size_t at = 0;
         at < before.size() && !run_.has_unrepeated_host_change();
         at += kWordSize) {
      const std::string_view old = before.substr(at, kWordSize);
      if (old != expected.substr(at, kWordSize) &&
          actual_.compare(at, kWordSize, old) == 0)
        run_.set_unrepeated_host_change(variable_.name());
    }
  }

  void UndoScrambling(uint64_t chunk, std::string_view before,
                      std::string_view expected) {
    std::string bitmap(RoundUp(actual_.size(), 8) / 8, '\0');
    uint64_t count = 0;
    for (size_t at = 0; at < actual_.size(); ++at) {
      if (actual_[at] != (before[at] ^ StagedLaunch::kScramble) ||
          WasWritten(shape_, chunk * kChunkSize, before, expected, at))
        continue;
      actual_[at] = before[at];
      if (shape_.ValueBitsAt(chunk * kChunkSize + at) == 0) continue;
      bitmap[at / 8] |= 1 << at % 8;
      ++count;
    }
    if (count == 0) return;
    pb::Run::Unwritten& unwritten = *run_.add_unwritten();
    unwritten.set_region(index_);
    unwritten.set_chunk(chunk);
    if (count < actual_.size()) unwritten.set_bitmap(std::move(bitmap));
  }

  // Gives pointers the values that they would have had in the recorded run.
  void UndoRelocation(uint64_t offset, std::string_view expected) {
    const LaunchAddresses& addresses = launch_.addresses;
    launch_.ForEachAttachment(
        index_, offset, actual_.size(),
        [&](const auto& attachment, size_t at, auto part) {
          const pb::Target& target = attachment.target();
          const uint64_t moved = addresses.Of(target);
          if (actual_.compare(at, part(moved).size(), part(moved)) != 0) return;
          std::ranges::copy(
              part(launch_.region(target.region()).address() + target.offset()),
              &actual_[at]);
        });
    ForEachWord(launch_.region(index_).address() + offset, actual_,
                [&](size_t at, uint64_t word) {
                  const auto recorded = Load<uint64_t>(&expected[at]);
                  if (word == recorded) return;
                  const std::optional<uint64_t> undiverted =
                      launch_.request.divert()
                          ? addresses.diversion().Original(word)
                          : std::nullopt;
                  if (undiverted.has_value()) {
                    word = *undiverted;
                  } else if (addresses.map().Match(recorded, word)) {
                    word = recorded;
                  } else if (const auto stand_in = StandInForNewObject(word)) {
                    word = *stand_in;
                  } else if (word != 0 &&
                             IsOpaque(recorded, shape_.TypeAt(offset + at))) {
                    run_.set_opaque_pointer(variable_.name());
                    word = recorded;
                  } else {
                    word = addresses.map().Backward(word);
                  }
                  Store(&actual_[at], word);
                });
  }

  // For a pointer to an object that only this run's kernel has allocated. Its
  // address is another in each run.
  std::optional<uint64_t> StandInForNewObject(uint64_t word) const {
    constexpr uint64_t kNewObject = 0x4e45'5700'0000'0000;
    // With foreign pointers, the recorded kernel may have allocated it too.
    if (word >> 47 != 0 || launch_.addresses.map().Backward(word) != word ||
        !launch_.plan.expected().foreign_pointers().empty())
      return std::nullopt;
    const std::optional<MemoryRange> object =
        launch_.device.FindNewObject(word);
    if (!object.has_value()) return std::nullopt;
    return kNewObject + object->size;
  }

  // Whether the recorded kernel stored an address that no replay could repeat.
  bool IsOpaque(uint64_t recorded, const Type* type) const {
    if (launch_.addresses.map().Forward(recorded).has_value()) return false;
    if (launch_.addresses.IsInReplacedImage(recorded) ||
        unbound_.ContainingOrEndingAt(recorded) != nullptr)
      return true;
    return std::ranges::any_of(launch_.plan.expected().foreign_pointers(),
                               [&](const pb::ForeignPointer& pointer) {
                                 return pointer.mapping_begin() <= recorded &&
                                        recorded < pointer.mapping_end();
                               }) &&
           (type == nullptr || MayHoldAddress(*type));
  }

  const StagedLaunch& launch_;
  // The recorded kernel's new objects that have no counterpart here.
  const RangeMap<int>& unbound_;
  int index_;
  pb::Run& run_;
  const pb::Plan::Variable& variable_;
  Shape shape_;
  const pb::Contents& before_;
  const pb::Contents& expected_;
  std::string actual_;
};

// The result then holds the recorded contents, and the doubt.
void LeaveUncompared(const StagedLaunch& launch, int index, pb::Run& run) {
  if (!run.has_opaque_pointer())
    run.set_opaque_pointer(launch.plan.variables(index).name());
  if (!IsChanged(launch.plan.expected(), index)) return;
  pb::Outputs::Change& change = *run.mutable_outputs()->add_changes();
  change.set_region(index);
  *change.mutable_contents() =
      ContentsAfter(launch.plan.inputs(), launch.plan.expected(), index);
  change.mutable_contents()->clear_chunk_offsets();
}

}  // namespace

absl::Status Verify(const StagedLaunch& launch, const ChunkSink& store,
                    pb::Run& run) {
  pb::Outputs& outputs = *run.mutable_outputs();
  *outputs.mutable_imports() = launch.plan.expected().imports();
  *outputs.mutable_foreign_pointers() =
      launch.plan.expected().foreign_pointers();
  RangeMap<int> unbound;
  for (int i = 0; i < launch.plan.inputs().regions_size(); ++i) {
    const pb::Region& region = launch.region(i);
    if (region.is_new() && launch.addresses.Of(i) == 0)
      unbound.Insert(region.address(), region.contents().size(), i);
  }
  Progress progress(absl::StrCat("verifying launch ", launch.plan.launch()),
                    TotalSize(launch.plan.inputs()));
  for (int i = 0; i < launch.plan.inputs().regions_size(); ++i) {
    if (launch.addresses.Of(i) == 0) {
      if (launch.region(i).is_new()) LeaveUncompared(launch, i, run);
    } else if (!launch.region(i).lacks_output() &&
               launch.region(i).kind() != pb::Region::PRIVATE) {
      RETURN_IF_ERROR(
          RegionVerifier(launch, i, unbound, run).Run(store, progress));
    }
  }
  return absl::OkStatus();
}

}  // namespace omprr
