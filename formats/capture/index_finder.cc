#include "formats/capture/index_finder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/capture/index_builder.h"
#include "formats/capture/message.h"
#include "formats/storage/chunk.h"

namespace omprr {
namespace {

template <typename Message>
using List = google::protobuf::RepeatedPtrField<Message>;

absl::Status Malformed(uint64_t offset) {
  return DamageAt(offset, "the record is malformed");
}

absl::Status Check(const pb::Module& module, uint64_t offset) {
  uint64_t room = kMostModuleBytes;
  for (const pb::Image& image : module.images()) {
    const pb::Contents& contents = image.contents();
    if (contents.size() > room) {
      return DamageAt(offset, absl::StrCat("the code is past the limit of ",
                                           ByteSize(kMostModuleBytes)));
    }
    room -= contents.size();
    const uint64_t count = ChunkCount(contents.size());
    if (contents.chunk_ids().size() != count * sizeof(ChunkId) ||
        std::cmp_not_equal(contents.chunk_offsets_size(), count)) {
      return Malformed(offset);
    }
  }
  return absl::OkStatus();
}

absl::Status Check(const google::protobuf::MessageLite&, uint64_t) {
  return absl::OkStatus();
}

template <typename Message>
absl::Status CheckDefinitions(const List<Message>& list, uint64_t offset) {
  if (std::cmp_greater(list.size(), kMostDefinitions)) return Malformed(offset);
  for (int i = 0; i < list.size(); ++i) {
    if (!list[i].has_id() || std::cmp_not_equal(list[i].id(), i)) {
      return Malformed(offset);
    }
    RETURN_IF_ERROR(Check(list[i], offset));
  }
  return absl::OkStatus();
}

absl::Status CheckIndex(const pb::Index& index, uint64_t offset) {
  RETURN_IF_ERROR(CheckDefinitions(index.modules(), offset));
  RETURN_IF_ERROR(CheckDefinitions(index.kernels(), offset));
  RETURN_IF_ERROR(CheckDefinitions(index.devices(), offset));
  RETURN_IF_ERROR(CheckDefinitions(index.dropped_writes(), offset));
  const auto out_of_order = [](const auto& a, const auto& b) {
    return a.offset() >= b.offset() || a.first_index() >= b.first_index();
  };
  const auto& pages = index.pages();
  const bool is_sound =
      index.has_process() &&
      std::ranges::all_of(index.kernels(),
                          [&](const pb::Kernel& kernel) {
                            return std::cmp_less(kernel.module_id(),
                                                 index.modules_size());
                          }) &&
      std::adjacent_find(pages.begin(), pages.end(), out_of_order) ==
          pages.end() &&
      (pages.empty() || pages.rbegin()->offset() < offset) &&
      index.memory_runs_size() % 2 == 0 &&
      std::ranges::is_sorted(index.memory_runs()) &&
      std::ranges::is_sorted(index.unfinished());
  return is_sound ? absl::OkStatus() : Malformed(offset);
}

// The End that the file ends with, and its position.
std::optional<std::pair<pb::End, uint64_t>> ReadEnd(int fd,
                                                    uint64_t file_size) {
  std::string tail(std::min(file_size, kRecordHeaderSize + kMostEndSize), '\0');
  const uint64_t start = file_size - tail.size();
  if (!ReadAt(fd, start, tail).ok()) return std::nullopt;
  for (size_t at = 0; at + kRecordHeaderSize <= tail.size(); ++at) {
    if (!IsRecordHeader(&tail[at], start + at)) continue;
    const auto header = ParseRecordHeader(&tail[at], start + at);
    pb::End end;
    if (header.ok() && header->end() == file_size &&
        ReadMessage(fd, header->offset, RecordKind::kEnd, end).ok()) {
      return {{end, header->offset}};
    }
  }
  return std::nullopt;
}

class Rebuilder {
 public:
  Rebuilder(Losses& losses, FoundIndex& found)
      : losses_(losses), found_(found) {}

  absl::Status Accept(const RecordHeader& header, std::string_view payload) {
    pb::Index& index = builder_.index();
    switch (header.kind) {
      case RecordKind::kProcess:
        builder_.Add(header);
        if (header.offset != kFileHeaderSize) return Malformed(header.offset);
        return ParseMessage(payload, header.offset, *index.mutable_process());
      case RecordKind::kModule:
        return Define(header, payload, *index.mutable_modules());
      case RecordKind::kKernel:
        return Define(header, payload, *index.mutable_kernels());
      case RecordKind::kDevice:
        return Define(header, payload, *index.mutable_devices());
      case RecordKind::kDroppedWrite:
        return Define(header, payload, *index.mutable_dropped_writes());
      case RecordKind::kLaunch:
        RETURN_IF_ERROR(ParseMessage(payload, header.offset, launch_));
        return builder_.Add(header, launch_) ? absl::OkStatus()
                                             : Malformed(header.offset);
      case RecordKind::kCompletion:
        RETURN_IF_ERROR(ParseMessage(payload, header.offset, completion_));
        if (builder_.Add(header, completion_)) return absl::OkStatus();
        if (found_.last_hole == 0) return Malformed(header.offset);
        losses_.AddLaunch(completion_.index());
        return absl::OkStatus();
      case RecordKind::kEnd: {
        pb::End end;
        RETURN_IF_ERROR(ParseMessage(payload, header.offset, end));
        found_.end = end;
        return absl::OkStatus();
      }
      default:
        return absl::OkStatus();
    }
  }

  void Finish() { found_.index = builder_.Finish(); }

 private:
  template <typename Message>
  absl::Status Define(const RecordHeader& header, std::string_view payload,
                      List<Message>& list) {
    builder_.Add(header);
    Message message;
    RETURN_IF_ERROR(ParseMessage(payload, header.offset, message));
    RETURN_IF_ERROR(Check(message, header.offset));
    if (message.id() >= kMostDefinitions) {
      return DamageAt(header.offset,
                      absl::StrCat("the id is past the limit of ",
                                   Grouped(kMostDefinitions)));
    }
    // No more can have been lost than there was room for.
    if (message.id() <= found_.last_hole / kRecordHeaderSize) {
      while (std::cmp_less(list.size(), message.id())) list.Add();
    }
    if (!message.has_id() || std::cmp_not_equal(message.id(), list.size())) {
      return Malformed(header.offset);
    }
    list.Add(std::move(message));
    return absl::OkStatus();
  }

  Losses& losses_;
  FoundIndex& found_;
  IndexBuilder builder_;
  pb::Launch launch_;
  pb::Completion completion_;
};

}  // namespace

std::optional<FoundIndex> ReadIndex(int fd, uint64_t file_size,
                                    Losses& losses) {
  const auto end = ReadEnd(fd, file_size);
  if (!end.has_value() || !end->first.has_index_offset()) return std::nullopt;
  FoundIndex found = {.end = end->first,
                      .history_end = end->first.index_offset()};
  absl::Status status =
      found.history_end < end->second
          ? ReadMessage(fd, found.history_end, RecordKind::kIndex, found.index)
          : Malformed(end->second);
  if (status.ok()) status = CheckIndex(found.index, found.history_end);
  if (status.ok()) return found;
  losses.AddDamage(status);
  return std::nullopt;
}

FoundIndex RebuildIndex(
    int fd, uint64_t file_size, Losses& losses,
    absl::FunctionRef<void(const RecordHeader&)> visit_memory) {
  FoundIndex found = {.history_end = std::min(kFileHeaderSize, file_size)};
  Rebuilder rebuilder(losses, found);
  RecordScanner scanner(fd, kFileHeaderSize, file_size);
  while (!scanner.done()) {
    const uint64_t offset = scanner.position();
    const absl::StatusOr<RecordHeader> header = scanner.Next();
    found.end.reset();
    if (scanner.ending() == RecordScanner::Ending::kInReserve) break;
    absl::Status status = header.status();
    if (header.ok() && IsMemory(header->kind)) {
      visit_memory(*header);
    } else if (header.ok()) {
      const absl::StatusOr<std::string_view> payload = scanner.Payload(*header);
      status =
          payload.ok() ? rebuilder.Accept(*header, *payload) : payload.status();
    }
    losses.AddDamage(status);
    if (scanner.ending() == RecordScanner::Ending::kInsideRecord) {
      found.ends_inside_record = true;
    } else if (!status.ok()) {
      found.last_hole = offset;
    } else if (!IsClosing(header->kind)) {
      found.history_end = header->end();
    }
  }
  rebuilder.Finish();
  return found;
}

FoundIndex IndexSoFar(int fd, uint64_t file_size) {
  FoundIndex found = {.history_end = std::min(kFileHeaderSize, file_size)};
  Losses ignored;
  Rebuilder rebuilder(ignored, found);
  for (RecordScanner scanner(fd, kFileHeaderSize, file_size);
       !scanner.done();) {
    const absl::StatusOr<RecordHeader> header = scanner.Next();
    // The recorder takes its index and its end away if another launch comes.
    if (!header.ok() || IsClosing(header->kind)) break;
    if (!IsMemory(header->kind)) {
      const absl::StatusOr<std::string_view> payload = scanner.Payload(*header);
      if (!payload.ok() || !rebuilder.Accept(*header, *payload).ok()) break;
    }
    found.history_end = header->end();
  }
  rebuilder.Finish();
  return found;
}

}  // namespace omprr
