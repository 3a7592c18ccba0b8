#include "formats/capture_writer.h"

#include <string>
#include <utility>

#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/code_image.h"

namespace omprr {

ChunkId ChunkIdAt(const pb::Contents& contents, uint64_t index) {
  return Load<ChunkId>(&contents.chunk_ids()[index * sizeof(ChunkId)]);
}

void AppendChunkId(const ChunkId& id, uint64_t length, pb::Contents& contents) {
  contents.mutable_chunk_ids()->append(AsBytes(id));
  contents.set_size(contents.size() + length);
}

CaptureWriter::CaptureWriter(Descriptor file, const pb::Process& process)
    : file_(std::move(file)), chunks_(file_.fd()) {
  Append(RecordKind::kProcess, process);
  // Other processes read this record to see whose file it is.
  file_.Flush().IgnoreError();
}

uint64_t CaptureWriter::Append(RecordKind kind,
                               const google::protobuf::MessageLite& message) {
  return file_.Append(kind, message.SerializeAsString());
}

uint32_t CaptureWriter::AddModule(pb::Module module) {
  module.set_id(module_count_++);
  Append(RecordKind::kModule, module);
  return module.id();
}

uint32_t CaptureWriter::AddKernel(pb::Kernel kernel) {
  kernel.set_id(kernel_count_++);
  Append(RecordKind::kKernel, kernel);
  return kernel.id();
}

uint32_t CaptureWriter::AddDevice(pb::Device device) {
  device.set_id(device_count_++);
  Append(RecordKind::kDevice, device);
  return device.id();
}

ChunkId CaptureWriter::AddChunk(std::string_view bytes) {
  const ChunkId id = HashChunk(bytes);
  if (!chunks_.Contains(id)) chunks_.Add(id, encoder_.Append(file_, id, bytes));
  return id;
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
  image.set_hash(Hash64(bytes));
  *image.mutable_contents() = AddContents(bytes);
  return image;
}

absl::Status CaptureWriter::BeginLaunch(pb::Launch launch,
                                        const pb::Inputs* inputs) {
  if (inputs != nullptr) {
    uint64_t bytes = 0;
    for (const pb::Region& region : inputs->regions()) {
      bytes += region.contents().size();
    }
    launch.set_bytes_read(bytes);
    launch.set_inputs_offset(Append(RecordKind::kInputs, *inputs));
  }
  Append(RecordKind::kLaunch, launch);
  return file_.Flush();
}

absl::Status CaptureWriter::FinishLaunch(pb::Completion completion,
                                         const pb::Inputs* inputs,
                                         const pb::Outputs* outputs) {
  if (outputs != nullptr) {
    RETURN_IF_ERROR(file_.Flush());
    uint64_t total = 0;
    for (const pb::Outputs::Change& change : outputs->changes()) {
      ASSIGN_OR_RETURN(
          const uint64_t changed,
          CountChangedBytes(inputs->regions(change.region()).contents(),
                            change.contents()));
      total += changed;
    }
    completion.set_bytes_changed(total);
    completion.set_outputs_offset(Append(RecordKind::kOutputs, *outputs));
  }
  Append(RecordKind::kCompletion, completion);
  return file_.Flush();
}

absl::StatusOr<uint64_t> CaptureWriter::CountChangedBytes(
    const pb::Contents& before, const pb::Contents& after) {
  uint64_t total = 0;
  std::pair<ChunkId, ChunkId> counted = {};
  uint32_t changed = 0;
  std::string old_bytes;
  for (uint64_t i = 0; i < ChunkCount(before.size()); ++i) {
    const std::pair ids(ChunkIdAt(before, i), ChunkIdAt(after, i));
    if (ids.first == ids.second) continue;
    if (std::exchange(counted, ids) != ids) {
      ASSIGN_OR_RETURN(old_bytes, chunks_.Read(ids.first));
      ASSIGN_OR_RETURN(const std::string_view bytes, chunks_.Read(ids.second));
      changed = 0;
      for (size_t at = 0; at < bytes.size(); ++at) {
        changed += bytes[at] != old_bytes[at];
      }
    }
    total += changed;
  }
  return total;
}

absl::Status CaptureWriter::End() {
  Append(RecordKind::kEnd, pb::End());
  return file_.Flush();
}

}  // namespace omprr
