#include "replayer/run/transfers.h"

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {

std::vector<SurveyedChunk> Transfers::Hash(MemoryRange range) {
  if (surveyor_ == nullptr) return {};
  return surveyor_->Run(range, {}).value_or(Survey()).chunks;
}

absl::Status Transfers::Write(MemoryRange range, bool was_used, IdOf id_of,
                              BytesOf bytes_of) {
  const std::vector<SurveyedChunk> present =
      was_used ? Hash(range) : std::vector<SurveyedChunk>();
  unwritten_.clear();
  uint64_t start = 0;
  const auto flush = [&] {
    const absl::Status status = unwritten_.empty()
                                    ? absl::OkStatus()
                                    : device_.Write(start, unwritten_);
    unwritten_.clear();
    return status;
  };
  for (uint64_t i = 0; i < ChunkCount(range.size); ++i) {
    const uint64_t address = range.address + i * kChunkSize;
    if (!present.empty() && id_of(i) == present[i].id) {
      RETURN_IF_ERROR(flush());
      continue;
    }
    ASSIGN_OR_RETURN(const std::string_view bytes, bytes_of(i));
    if (is_cpu_) {
      RETURN_IF_ERROR(device_.Write(address, bytes));
    } else if (!present.empty() && HashChunk(bytes) == present[i].id) {
      RETURN_IF_ERROR(flush());
    } else {
      if (unwritten_.empty()) start = address;
      unwritten_ += bytes;
      if (unwritten_.size() >= ChunkWindow::kGpuCopySize)
        RETURN_IF_ERROR(flush());
    }
  }
  return flush();
}

absl::Status Transfers::Read(MemoryRange range, IdOf expected, Visitor visit) {
  const std::vector<SurveyedChunk> present = Hash(range);
  const auto is_wanted = [&](uint64_t i) {
    return present.empty() || expected(i) != present[i].id;
  };
  const auto copy = [&](uint64_t offset, std::span<char> bytes) {
    return device_.Read(range.address + offset, bytes);
  };
  window_.Open(range.size, is_cpu_);
  for (uint64_t i = 0; i < ChunkCount(range.size); ++i) {
    std::string_view bytes;
    if (is_cpu_) {
      bytes = {
          static_cast<const char*>(PointerTo(range.address + i * kChunkSize)),
          ChunkLength(range.size, i)};
    } else if (is_wanted(i)) {
      ASSIGN_OR_RETURN(bytes, window_.Get(i, is_wanted, copy));
    }
    RETURN_IF_ERROR(visit(i, bytes));
  }
  return absl::OkStatus();
}

absl::Status Transfers::Fill(MemoryRange range, char byte) {
  if (surveyor_ != nullptr &&
      surveyor_->Fill(range, static_cast<uint8_t>(byte) * 0x0101'0101U))
    return absl::OkStatus();
  return device_.Write(range.address, std::string(range.size, byte));
}

absl::StatusOr<std::optional<uint64_t>> Transfers::FindOther(MemoryRange range,
                                                             char byte) {
  std::string filled;
  ChunkId id = {};
  std::optional<uint64_t> found;
  RETURN_IF_ERROR(Read(
      range,
      [&](uint64_t i) {
        if (filled.size() != ChunkLength(range.size, i))
          id = HashChunk(filled.assign(ChunkLength(range.size, i), byte));
        return id;
      },
      [&](uint64_t i, std::string_view bytes) {
        const size_t at = bytes.find_first_not_of(byte);
        if (at != std::string_view::npos && !found.has_value())
          found = range.address + i * kChunkSize + at;
        return absl::OkStatus();
      }));
  return found;
}

}  // namespace omprr
