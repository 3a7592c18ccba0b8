#include "replayer/run/suspect_bytes.h"

#include "absl/strings/escaping.h"
#include "base/status_macros.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

// Puts the host's newer values into part of a region.
void OverlayStale(const pb::Region& region, uint64_t offset,
                  std::string& bytes) {
  auto stale = std::ranges::partition_point(region.stale(), [&](const auto& s) {
    return s.offset() + s.host_bytes().size() <= offset;
  });
  for (;
       stale != region.stale().end() && stale->offset() < offset + bytes.size();
       ++stale) {
    for (size_t i = 0; i < stale->host_bytes().size(); ++i) {
      if (const uint64_t at = stale->offset() + i - offset; at < bytes.size())
        bytes[at] = stale->host_bytes()[i];
    }
  }
}

class Marker {
 public:
  Marker(const StagedLaunch& launch, int index)
      : launch_(launch),
        index_(index),
        region_(launch.region(index)),
        size_(region_.contents().size()) {}

  absl::StatusOr<std::vector<uint8_t>> Run() && {
    const pb::Request::Check& check = launch_.request.check();
    const bool is_poisoned = check.new_memory_is_poisoned() &&
                             region_.kind() == pb::Region::ALLOCATION;
    if (!is_poisoned && WasUnwritten(launch_.plan, index_))
      Mark(0, size_, checks::kUnwritten);
    for (uint64_t i = 0;
         (is_poisoned || !region_.stale().empty()) && i < ChunkCount(size_);
         ++i) {
      ASSIGN_OR_RETURN(const std::string_view chunk,
                       launch_.chunks.Read(region_.contents(), i));
      if (is_poisoned) MarkPoison(i * kChunkSize, chunk);
      if (!region_.stale().empty()) MarkStale(i * kChunkSize, chunk);
    }
    for (const pb::Region::Attachment& attachment : region_.attachments())
      Clear(attachment.offset(), kWordSize,
            checks::kUnwritten | checks::kStale);
    for (const pb::DroppedWrite& dropped : check.dropped()) {
      if (std::cmp_not_equal(dropped.region(), index_)) continue;
      Mark(0, size_, checks::kDropped);
      for (const pb::Region::Extent& extent : dropped.copied_back())
        Clear(extent.offset(), extent.size(), checks::kDropped);
    }
    ClearPadding();
    return std::move(marks_);
  }

 private:
  void Mark(uint64_t offset, uint64_t size, uint8_t mark) {
    marks_.resize(size_);
    for (uint64_t at = offset; at < offset + size; ++at) marks_[at] |= mark;
  }

  void Clear(uint64_t offset, uint64_t size, uint8_t marks) {
    for (uint64_t at = offset; at < marks_.size() && at - offset < size; ++at)
      marks_[at] &= ~marks;
  }

  void MarkPoison(uint64_t offset, std::string_view chunk) {
    const Shape shape = launch_.ShapeOf(index_);
    const Type* element =
        shape.type == nullptr ? nullptr : &ElementOf(*shape.type);
    // Half of a double can have any bits.
    const size_t step = element != nullptr && element->size == kWordSize &&
                                element->is_number() &&
                                shape.origin % kWordSize == 0
                            ? kWordSize
                            : sizeof(kPoisonWord);
    for (size_t at = 0; at + step <= chunk.size(); at += step) {
      if (Load<uint32_t>(&chunk[at]) == kPoisonWord &&
          Load<uint32_t>(&chunk[at + step - sizeof(kPoisonWord)]) ==
              kPoisonWord)
        Mark(offset + at, step, checks::kUnwritten);
    }
    // Too few bytes to tell by themselves.
    const size_t tail = chunk.size() % sizeof(kPoisonWord);
    const uint64_t end = offset + chunk.size() - tail;
    if (tail > 0 && end > 0 && !marks_.empty() &&
        (marks_[end - 1] & checks::kUnwritten) != 0 &&
        chunk.ends_with(AsBytes(kPoisonWord).substr(0, tail)))
      Mark(end, tail, checks::kUnwritten);
  }

  void MarkStale(uint64_t offset, std::string_view chunk) {
    std::string host(chunk);
    OverlayStale(region_, offset, host);
    for (size_t at = 0; at < chunk.size(); ++at) {
      if (host[at] != chunk[at]) Mark(offset + at, 1, checks::kStale);
    }
  }

  // Copying a struct reads its padding.
  void ClearPadding() {
    const Shape shape = launch_.ShapeOf(index_);
    if (marks_.empty() || shape.type == nullptr) return;
    const Type& element = ElementOf(*shape.type);
    if (element.size == 0 || element.is_number()) return;
    for (uint64_t at = 0; at < std::min(element.size, size_); ++at) {
      if (ValueBits(element, at - shape.origin) != 0) continue;
      for (uint64_t each = at; each < size_; each += element.size)
        marks_[each] = 0;
    }
  }

  const StagedLaunch& launch_;
  int index_;
  const pb::Region& region_;
  uint64_t size_;
  std::vector<uint8_t> marks_;
};

// Lets `edit(byte, recorded, substitute, was_written)` set each byte on the
// device that the request names.
absl::Status EditSubstituted(const StagedLaunch& launch, auto edit) {
  const pb::Request::Check& check = launch.request.check();
  if (!check.has_substituted_region()) return absl::OkStatus();
  const int index = check.substituted_region();
  const pb::Region& region = launch.region(index);
  const Shape shape = launch.ShapeOf(index);
  ASSIGN_OR_RETURN(const std::vector<uint8_t> marks, MarksOf(launch, index));
  for (uint64_t i = 0; i < ChunkCount(marks.size()); ++i) {
    const uint64_t offset = i * kChunkSize;
    ASSIGN_OR_RETURN(std::string_view chunk,
                     launch.chunks.Read(region.contents(), i));
    const std::string before(chunk);
    std::string substitute = before;
    if (check.substituted_mark() == checks::kStale) {
      OverlayStale(region, offset, substitute);
    } else if (check.has_substitute_byte()) {
      std::ranges::fill(substitute, check.substitute_byte());
    } else {
      for (char& byte : substitute) byte ^= StagedLaunch::kScramble;
    }
    ASSIGN_OR_RETURN(
        chunk, launch.chunks.Read(ContentsAfter(launch.plan.inputs(),
                                                launch.plan.expected(), index),
                                  i));
    std::string bytes(before.size(), '\0');
    const uint64_t address = launch.addresses.Of(index) + offset;
    RETURN_IF_ERROR(launch.device.Read(address, bytes));
    for (size_t at = 0; at < bytes.size(); ++at) {
      if ((marks[offset + at] & check.substituted_mark()) != 0)
        edit(bytes[at], before[at], substitute[at],
             WasWritten(shape, offset, before, chunk, at));
    }
    RETURN_IF_ERROR(launch.device.Write(address, bytes));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<uint8_t>> MarksOf(const StagedLaunch& launch,
                                             int index) {
  return Marker(launch, index).Run();
}

bool WasWritten(const Shape& shape, uint64_t offset, std::string_view before,
                std::string_view after, size_t at) {
  if (before[at] != after[at]) return true;
  // Finding the field is slow, and most neighbourhoods have not changed.
  const size_t near = at - std::min<size_t>(at, kWordSize);
  if (!shape.is_exact ||
      before.substr(near, 2 * kWordSize) == after.substr(near, 2 * kWordSize))
    return false;
  const Field field = FieldAt(*shape.type, offset + at - shape.origin);
  if (field.type == nullptr || field.type->size > kWordSize ||
      !(field.type->is_address() || field.type->kind == Type::Kind::kFloat))
    return false;
  const uint64_t begin = field.offset + shape.origin - offset;
  return Fits(begin, field.type->size, before.size()) &&
         before.substr(begin, field.type->size) !=
             after.substr(begin, field.type->size);
}

absl::Status Substitute(const StagedLaunch& launch) {
  return EditSubstituted(launch, [](char& byte, char, char substitute, bool) {
    byte = substitute;
  });
}

absl::Status UndoSubstitution(const StagedLaunch& launch) {
  return EditSubstituted(
      launch, [](char& byte, char recorded, char substitute, bool was_written) {
        if (byte == substitute && !was_written) byte = recorded;
      });
}

absl::Status AddValues(const StagedLaunch& launch,
                       pb::Checks::Sighting& sighting) {
  const int index = sighting.region();
  const Shape shape = launch.ShapeOf(index);
  const uint64_t offset = sighting.address() - launch.addresses.Of(index);
  const Field field = shape.type == nullptr
                          ? Field()
                          : FieldAt(*shape.type, offset - shape.origin);
  const uint64_t chunk_offset = RoundDown(offset, kChunkSize);
  ASSIGN_OR_RETURN(
      const std::string_view chunk,
      launch.chunks.Read(launch.region(index).contents(), offset / kChunkSize));
  uint64_t begin = field.offset + shape.origin - chunk_offset;
  const bool is_number = field.type != nullptr && field.type->is_number() &&
                         Fits(begin, field.type->size, chunk.size());
  if (!is_number) begin = RoundDown(offset - chunk_offset, kWordSize);
  std::string bytes(
      chunk.substr(begin, is_number ? field.type->size : kWordSize));
  const auto text = [&] {
    return is_number ? Decimal(*field.type, bytes)
                     : "0x" + absl::BytesToHexString(
                                  std::string(bytes.rbegin(), bytes.rend()));
  };
  sighting.set_device_value(text());
  OverlayStale(launch.region(index), chunk_offset + begin, bytes);
  sighting.set_host_value(text());
  return absl::OkStatus();
}

}  // namespace omprr
