#ifndef OMPRR_FORMATS_CAPTURE_WRITER_H_
#define OMPRR_FORMATS_CAPTURE_WRITER_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/capture.pb.h"
#include "formats/chunk.h"
#include "formats/record_file.h"

namespace omprr {

// The id of one chunk of `contents`.
ChunkId ChunkIdAt(const pb::Contents& contents, uint64_t index);

// Adds a chunk of `length` bytes to the end of `contents`.
void AppendChunkId(const ChunkId& id, uint64_t length, pb::Contents& contents);

// Writes a capture or a result. The recorder and the replayer both make their
// history entries here. Not thread-safe.
//
// The first write error is kept, and returned by each call that has a Status.
class CaptureWriter {
 public:
  // `file` is empty, and open for reading and writing.
  CaptureWriter(Descriptor file, const pb::Process& process);

  // Each gives the message the next id of its kind, and returns that.
  uint32_t AddModule(pb::Module module);
  uint32_t AddKernel(pb::Kernel kernel);
  uint32_t AddDevice(pb::Device device);

  // Stores at most kChunkSize bytes, unless the file has them already.
  ChunkId AddChunk(std::string_view bytes);
  bool HasChunk(const ChunkId& id) const { return chunks_.Contains(id); }
  pb::Contents AddContents(std::string_view bytes);

  // Stores device code, and describes it for a module.
  pb::Image AddImage(std::string_view bytes);

  // Reads back a chunk that has been flushed. It lasts until the next call.
  absl::StatusOr<std::string_view> ReadChunk(const ChunkId& id) {
    return chunks_.Read(id);
  }

  // Opens a history entry, with `inputs` if its memory was captured. The entry
  // is in the file when this returns, so it outlives a crash of the kernel.
  absl::Status BeginLaunch(pb::Launch launch, const pb::Inputs* inputs);

  // Closes the entry. With `outputs` come the `inputs` that opened it, from
  // which the changed bytes are counted.
  absl::Status FinishLaunch(pb::Completion completion,
                            const pb::Inputs* inputs = nullptr,
                            const pb::Outputs* outputs = nullptr);

  // Marks the file as whole.
  absl::Status End();

  const absl::Status& status() const { return file_.status(); }

 private:
  uint64_t Append(RecordKind kind,
                  const google::protobuf::MessageLite& message);
  absl::StatusOr<uint64_t> CountChangedBytes(const pb::Contents& before,
                                             const pb::Contents& after);

  RecordWriter file_;
  ChunkIndex chunks_;
  ChunkEncoder encoder_;
  uint32_t module_count_ = 0;
  uint32_t kernel_count_ = 0;
  uint32_t device_count_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_WRITER_H_
