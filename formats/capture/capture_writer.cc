#include "formats/capture/capture_writer.h"

#include <google/protobuf/io/coded_stream.h>

#include <cstring>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "formats/capture/message.h"
#include "formats/image/code_image.h"

namespace omprr {
namespace {

uint64_t IdCount(const pb::Contents& contents) {
  return contents.chunk_ids().size() / sizeof(ChunkId);
}

// A tag of one byte, and a varint.
constexpr size_t kMostNumberBytes = 11;

template <int kField>
uint8_t* WriteNumber(uint64_t value, uint8_t* at) {
  static_assert(kField < 16);
  *at = kField << 3;
  return google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value,
                                                                       at + 1);
}

std::string_view Between(const uint8_t* begin, const uint8_t* end) {
  return {reinterpret_cast<const char*>(begin),
          reinterpret_cast<const char*>(end)};
}

}  // namespace

CaptureWriter::CaptureWriter(Descriptor file, const pb::Process& process,
                             Aim aim)
    : file_(std::move(file), /*size=*/0, aim == Aim::kLive),
      chunks_(file_, aim == Aim::kSmallest) {
  *index_.index().mutable_process() = process;
  index_.Add(Append(RecordKind::kProcess, process));
  // Other processes read this record to see whose file it is.
  file_.Flush().IgnoreError();
}

RecordHeader CaptureWriter::Append(
    RecordKind kind, const google::protobuf::MessageLite& message) {
  if (!message.SerializePartialToString(&serialized_)) {
    file_.Fail(CheckPayloadSize(kind, message.ByteSizeLong()));
  } else if (HasTooManyFields(serialized_)) {
    Limit(kMostFields + 1, kMostFields, "variables in one launch");
  }
  return file_.Append(kind, serialized_);
}

void CaptureWriter::Limit(uint64_t amount, uint64_t most,
                          std::string_view what) {
  if (amount <= most) return;
  file_.Fail(absl::ResourceExhaustedError(
      absl::StrCat("a capture can hold at most ", Grouped(most), " ", what)));
}

template <typename Message>
uint32_t CaptureWriter::Define(
    RecordKind kind, Message message,
    google::protobuf::RepeatedPtrField<Message>& definitions) {
  const uint32_t id = definitions.size();
  Limit(id + 1, kMostDefinitions, "modules, kernels or devices");
  message.set_id(id);
  index_.Add(Append(kind, message));
  definitions.Add(std::move(message));
  return id;
}

uint32_t CaptureWriter::AddModule(pb::Module module) {
  uint64_t bytes = 0;
  for (pb::Image& image : *module.mutable_images()) {
    bytes += image.contents().size();
    ListOffsets(*image.mutable_contents());
  }
  Limit(bytes, kMostModuleBytes, "bytes of code in one module");
  return Define(RecordKind::kModule, std::move(module),
                *index_.index().mutable_modules());
}

uint32_t CaptureWriter::AddKernel(pb::Kernel kernel) {
  return Define(RecordKind::kKernel, std::move(kernel),
                *index_.index().mutable_kernels());
}

uint32_t CaptureWriter::AddDevice(pb::Device device) {
  return Define(RecordKind::kDevice, std::move(device),
                *index_.index().mutable_devices());
}

uint32_t CaptureWriter::AddDroppedWrite(pb::DroppedWrite write) {
  return Define(RecordKind::kDroppedWrite, std::move(write),
                *index_.index().mutable_dropped_writes());
}

pb::Contents CaptureWriter::AddContents(std::string_view bytes) {
  pb::Contents contents;
  for (size_t at = 0; at < bytes.size(); at += kChunkSize) {
    const std::string_view chunk = bytes.substr(at, kChunkSize);
    AppendChunkId(AddChunk(chunk), chunk.size(), contents);
  }
  return contents;
}

pb::Image CaptureWriter::AddImage(std::string_view bytes) {
  const ImageDescription description = DescribeImage(bytes);
  pb::Image image;
  image.set_backend(description.backend);
  image.set_architecture(description.architecture);
  image.set_compiler(description.compiler);
  image.set_form(std::string(description.FormName()));
  image.set_hash(Hash64(bytes));
  *image.mutable_contents() = AddContents(bytes);
  return image;
}

void CaptureWriter::ListOffsets(pb::Contents& contents) const {
  for (uint64_t i = 0; i < IdCount(contents); ++i) {
    contents.add_chunk_offsets(chunks_.OffsetOf(ChunkIdAt(contents, i)));
  }
}

std::string CaptureWriter::TableOf(const pb::Contents& contents) const {
  std::string table;
  table.reserve(IdCount(contents) * sizeof(ChunkLocation));
  for (uint64_t i = 0; i < IdCount(contents); ++i) {
    const ChunkId id = ChunkIdAt(contents, i);
    table.append(AsBytes(ChunkLocation{id, chunks_.OffsetOf(id)}));
  }
  return table;
}

// As chunks, a table that has not changed costs nothing, and one that has
// changed little costs a patch.
void CaptureWriter::Locate(pb::Contents& contents,
                           const pb::Contents* earlier) {
  if (IdCount(contents) <= kMostChunksListedInline)
    return ListOffsets(contents);
  const std::string bytes = TableOf(contents);
  const std::string earlier_bytes = earlier == nullptr ? "" : TableOf(*earlier);
  const bool has_earlier = earlier_bytes.size() == bytes.size();
  pb::Contents& table = *contents.mutable_table();
  pb::Contents earlier_table;
  for (size_t at = 0; at < bytes.size(); at += kChunkSize) {
    const std::string_view chunk =
        std::string_view(bytes).substr(at, kChunkSize);
    std::optional<ChunkId> earlier_id;
    if (has_earlier) {
      earlier_id =
          HashChunk(std::string_view(earlier_bytes).substr(at, kChunkSize));
      AppendChunkId(*earlier_id, chunk.size(), earlier_table);
    }
    AppendChunkId(AddChunk(chunk, earlier_id), chunk.size(), table);
  }
  contents.clear_chunk_ids();
  Locate(table, &earlier_table);
}

absl::Status CaptureWriter::BeginLaunch(const pb::Launch& launch,
                                        const pb::Inputs* inputs) {
  if (inputs == nullptr) {
    if (!index_.Add(Append(RecordKind::kLaunch, launch), launch)) {
      file_.Fail(absl::InternalError("the launches are out of order"));
    }
    return file_.Flush();
  }
  pb::Launch captured = launch;
  captured.set_bytes_read(TotalSize(*inputs));
  captured.set_inputs_offset(AppendInputs(*inputs));
  return BeginLaunch(captured, nullptr);
}

absl::Status CaptureWriter::BeginRepeat(const LaunchTemplate& launch,
                                        uint64_t index, uint64_t ordinal,
                                        uint64_t start_nanoseconds) {
  uint8_t bytes[LaunchTemplate::kMostBytes + 3 * kMostNumberBytes];
  std::memcpy(bytes, launch.bytes.data(), launch.bytes.size());
  uint8_t* end = bytes + launch.size;
  end = WriteNumber<pb::Launch::kIndexFieldNumber>(index, end);
  end = WriteNumber<pb::Launch::kOrdinalFieldNumber>(ordinal, end);
  end = WriteNumber<pb::Launch::kStartNanosecondsFieldNumber>(start_nanoseconds,
                                                              end);
  if (!index_.AddLaunch(file_.Append(RecordKind::kLaunch, Between(bytes, end)),
                        index, launch.kernel_id))
    file_.Fail(absl::InternalError("the launches are out of order"));
  return file_.Flush();
}

absl::Status CaptureWriter::FinishRepeat(uint64_t index,
                                         uint64_t duration_nanoseconds) {
  uint8_t bytes[2 * kMostNumberBytes];
  uint8_t* end = WriteNumber<pb::Completion::kIndexFieldNumber>(index, bytes);
  end = WriteNumber<pb::Completion::kDurationNanosecondsFieldNumber>(
      duration_nanoseconds, end);
  index_.AddCompletion(
      file_.Append(RecordKind::kCompletion, Between(bytes, end)), index);
  return file_.Flush();
}

uint64_t CaptureWriter::AppendInputs(pb::Inputs inputs) {
  for (pb::Region& region : *inputs.mutable_regions())
    Locate(*region.mutable_contents(), nullptr);
  Limit(TotalSize(inputs), kMostLaunchBytes, "bytes of memory in one launch");
  return Append(RecordKind::kInputs, inputs).offset;
}

absl::Status CaptureWriter::FinishLaunch(const pb::Completion& completion,
                                         const pb::Inputs* inputs,
                                         const pb::Outputs* outputs) {
  if (outputs == nullptr) {
    index_.Add(Append(RecordKind::kCompletion, completion), completion);
    return file_.Flush();
  }
  const absl::StatusOr<uint64_t> changed = CountChangedBytes(*inputs, *outputs);
  file_.Fail(changed.status());
  pb::Outputs stored = *outputs;
  for (pb::Outputs::Change& change : *stored.mutable_changes()) {
    Locate(*change.mutable_contents(),
           &inputs->regions(change.region()).contents());
  }
  chunks_.ForgetCounts();
  pb::Completion captured = completion;
  captured.clear_inputs_offset();
  if (std::ranges::any_of(inputs->regions(), &pb::Region::is_new))
    captured.set_inputs_offset(AppendInputs(*inputs));
  captured.set_bytes_changed(changed.value_or(0));
  captured.set_outputs_offset(Append(RecordKind::kOutputs, stored).offset);
  return FinishLaunch(captured);
}

absl::StatusOr<uint64_t> CaptureWriter::CountChangedBytes(
    const pb::Inputs& inputs, const pb::Outputs& outputs) {
  RETURN_IF_ERROR(file_.status());
  uint64_t total = 0;
  for (const pb::Outputs::Change& change : outputs.changes()) {
    const pb::Contents& before = inputs.regions(change.region()).contents();
    for (uint64_t i = 0; i < ChunkCount(before.size()); ++i) {
      ASSIGN_OR_RETURN(
          const uint64_t changed,
          chunks_.CountChangedBytes(ChunkIdAt(before, i),
                                    ChunkIdAt(change.contents(), i)));
      total += changed;
    }
  }
  return total;
}

absl::Status CaptureWriter::End() {
  Reopen();
  end_offset_ = file_.size();
  // A program can launch without end from its last destructors, and each would
  // pay for a whole index.
  return AppendEnd(file_, was_reopened_ ? nullptr : &index_.Finish(), {});
}

void CaptureWriter::Reopen() {
  if (!end_offset_.has_value()) return;
  file_.CutAt(*std::exchange(end_offset_, std::nullopt)).IgnoreError();
  was_reopened_ = true;
}

absl::Status AppendEnd(RecordWriter& file, const pb::Index* index,
                       pb::End end) {
  RETURN_IF_ERROR(file.CutAt(file.size()));
  if (index != nullptr && index->ByteSizeLong() <= kMostHistorySize) {
    const std::string bytes = index->SerializeAsString();
    if (!HasTooManyFields(bytes)) {
      end.set_index_offset(file.Append(RecordKind::kIndex, bytes).offset);
    }
  }
  file.Append(RecordKind::kEnd, end.SerializeAsString());
  return file.Flush();
}

}  // namespace omprr
