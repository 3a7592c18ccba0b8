#include "replayer/run/restore.h"

#include <sys/mman.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "formats/capture/cuda_heap.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

// The recorder names every holder of a foreign pointer, up to this many.
constexpr int kCompleteSample = 256;
constexpr int kMostDivertedListed = 1 << 16;

pb::Certainty CertaintyOf(uint64_t word, const Type* type) {
  // CUDA's heap lies below the other distinct addresses.
  const bool is_distinct = word >= kCudaHeapBegin;
  if (type != nullptr && type->is_address()) return pb::TYPED_POINTER;
  // An array of char can hold anything.
  if (type == nullptr || type->size == 1) {
    return is_distinct ? pb::DISTINCT_ADDRESS : pb::LOW_ADDRESS;
  }
  return is_distinct && type->size == kWordSize &&
                 type->kind != Type::Kind::kFloat
             ? pb::DISTINCT_ADDRESS
             : pb::TYPED_NUMBER;
}

bool IsMappedHere(uint64_t address) {
  unsigned char is_resident = 0;
  return mincore(PointerTo(RoundDown(address, kPageSize)), 1, &is_resident) ==
         0;
}

class Restorer {
 public:
  explicit Restorer(const StagedLaunch& launch)
      : launch_(launch),
        inputs_(launch.plan.inputs()),
        addresses_(launch.addresses) {
    for (const pb::ForeignPointer& pointer : inputs_.foreign_pointers())
      foreign_holders_.insert(pointer.holder());
  }

  absl::StatusOr<Restored> Run() && {
    pb::Placement& placement = restored_.placement;
    placement.mutable_candidates()->Resize(pb::Certainty_ARRAYSIZE, 0);
    placement.set_moved_allocations(addresses_.moved_allocations());
    uint64_t bytes = 0;
    for (int i = 0; i < inputs_.regions_size(); ++i) {
      placement.add_addresses(addresses_.Of(i));
      bytes += inputs_.regions(i).contents().size();
    }
    for (const pb::Plan::Argument& argument : launch_.plan.arguments())
      restored_.arguments.push_back(ValueOf(argument));
    Progress progress(absl::StrCat("restoring launch ", launch_.plan.launch()),
                      bytes);
    for (int i = 0; i < inputs_.regions_size(); ++i) {
      if (addresses_.Of(i) != 0) RETURN_IF_ERROR(RestoreRegion(i, progress));
    }
    return std::move(restored_);
  }

 private:
  uint64_t ValueOf(const pb::Plan::Argument& argument) {
    const pb::Parameter& parameter = inputs_.parameters(argument.parameter());
    if (parameter.has_target()) return addresses_.Of(parameter.target());
    if (parameter.has_size() && parameter.size() < kWordSize)
      return parameter.value();
    return Translate(
        parameter.value(),
        parameter.kind() == pb::Parameter::UNMAPPED
            ? pb::TYPED_POINTER
            : CertaintyOf(parameter.value(), launch_.types.Of(argument)),
        parameter.name().empty()
            ? absl::StrCat("parameter ", argument.parameter() + 1)
            : parameter.name());
  }

  bool MayBePointer(uint64_t word) const {
    return addresses_.map().Forward(word).has_value() ||
           addresses_.IsInReplacedImage(word) ||
           addresses_.diversion().Divert(word).has_value();
  }

  uint64_t Translate(
      uint64_t word, pb::Certainty certainty, const std::string& holder,
      std::optional<std::pair<int, uint64_t>> slot = std::nullopt) {
    pb::Placement& placement = restored_.placement;
    if (const auto moved = addresses_.map().Forward(word)) {
      if (moved->address == word) return word;
      placement.set_candidates(certainty, placement.candidates(certainty) + 1);
      return certainty <= launch_.request.rewrite_up_to() ? moved->address
                                                          : word;
    }
    if (certainty > pb::DISTINCT_ADDRESS) return word;
    if (addresses_.IsInReplacedImage(word)) {
      // A stack frame is full of pointers that are not the kernel's.
      if (!slot.has_value() ||
          inputs_.regions(slot->first).place() != pb::Region::HOST_PIECE)
        placement.set_untranslatable(holder);
      return word;
    }
    const std::optional<uint64_t> diverted =
        addresses_.diversion().Divert(word);
    if (!diverted.has_value()) return word;
    if (launch_.request.divert()) {
      placement.set_diverted_words(placement.diverted_words() + 1);
      if (launch_.request.has_check() &&
          placement.diverted_size() < kMostDivertedListed) {
        pb::Placement::Diverted& listed = *placement.add_diverted();
        listed.set_value(word);
        listed.set_holder(holder);
        if (slot.has_value()) {
          listed.set_region(slot->first);
          listed.set_offset(slot->second);
        }
      }
      return *diverted;
    }
    // Next to the launch's own memory, the filler shows what the kernel does.
    if (!placement.has_live_host_pointer() &&
        !addresses_.memory().IsInGap(word) && IsMappedHere(word)) {
      placement.set_live_host_pointer(holder);
    }
    return word;
  }

  bool MayHoldPointers(const pb::Region& region) const {
    return region.address_like_words() > 0 ||
           foreign_holders_.contains(region.name()) ||
           (inputs_.foreign_pointers_size() >= kCompleteSample &&
            !region.uninitialised());
  }

  absl::Status RestoreRegion(int index, Progress& progress) {
    const pb::Region& region = inputs_.regions(index);
    const pb::Plan::Variable& variable = launch_.plan.variables(index);
    const bool is_scrambled =
        variable.poisoned() || launch_.ScramblesUnwritten(index);
    const bool has_pointers = MayHoldPointers(region);
    const bool is_as_stored =
        !is_scrambled && !has_pointers && region.attachments().empty() &&
        variable.from_image().empty() && variable.ambiguous().empty();
    const uint64_t address = addresses_.Of(index);
    return launch_.transfers.Write(
        {address, region.contents().size()},
        addresses_.memory().WasUsed(address),
        [&](uint64_t i) {
          return is_as_stored ? std::optional(ChunkIdAt(region.contents(), i))
                              : std::nullopt;
        },
        [&](uint64_t i) -> absl::StatusOr<std::string_view> {
          ASSIGN_OR_RETURN(const std::string_view chunk,
                           launch_.chunks.Read(region.contents(), i));
          progress.Advance(chunk.size());
          if (is_as_stored) return chunk;
          buffer_ = chunk;
          Rewrite(index, i * kChunkSize, is_scrambled, has_pointers);
          return buffer_;
        });
  }

  void Rewrite(int index, uint64_t offset, bool is_scrambled,
               bool has_pointers) {
    // Zeros keep the words that are known from being counted as guesses.
    launch_.ForEachAttachment(
        index, offset, buffer_.size(), [&](const auto&, size_t at, auto part) {
          std::ranges::copy(part(uint64_t{0}), &buffer_[at]);
        });
    launch_.ForEachPartFromImage(index, offset, buffer_.size(),
                                 [&](size_t at, std::string_view bytes) {
                                   std::fill_n(&buffer_[at], bytes.size(), 0);
                                 });
    if (has_pointers && !is_scrambled) {
      const Shape shape = launch_.ShapeOf(index);
      ForEachWord(
          inputs_.regions(index).address() + offset, buffer_,
          [&](size_t at, uint64_t word) {
            if (!MayBePointer(word)) return;
            Store(&buffer_[at],
                  Translate(word, CertaintyOf(word, shape.TypeAt(offset + at)),
                            launch_.plan.variables(index).name(),
                            std::pair(index, offset + at)));
          });
    }
    launch_.ForEachPartFromImage(index, offset, buffer_.size(),
                                 [&](size_t at, std::string_view bytes) {
                                   std::ranges::copy(bytes, &buffer_[at]);
                                 });
    if (is_scrambled) {
      for (char& byte : buffer_) byte ^= StagedLaunch::kScramble;
    }
    launch_.ForEachAttachment(
        index, offset, buffer_.size(),
        [&](const auto& attachment, size_t at, auto part) {
          std::ranges::copy(part(addresses_.Of(attachment.target())),
                            &buffer_[at]);
        });
  }

  const StagedLaunch& launch_;
  const pb::Inputs& inputs_;
  LaunchAddresses& addresses_;
  std::set<std::string_view> foreign_holders_;
  Restored restored_;
  std::string buffer_;
};

}  // namespace

absl::StatusOr<Restored> Restore(const StagedLaunch& launch) {
  return Restorer(launch).Run();
}

}  // namespace omprr
