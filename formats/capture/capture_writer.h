#ifndef OMPRR_FORMATS_CAPTURE_CAPTURE_WRITER_H_
#define OMPRR_FORMATS_CAPTURE_CAPTURE_WRITER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/capture/contents.h"
#include "formats/capture/index_builder.h"
#include "formats/capture/launch_template.h"
#include "formats/storage/chunk_store.h"
#include "formats/storage/record_writer.h"

namespace omprr {

// Writes a capture or a result. The recorder and the replayer both make their
// history entries here. Not thread-safe.
//
// The first write error is kept, and returned by each call that has a Status.
class CaptureWriter {
 public:
  enum class Aim {
    kBalanced,
    // A program is waiting, so another thread helps. Flush before a fork.
    kLive,
    kSmallest,
  };

  // `file` is empty, and open for reading and writing.
  CaptureWriter(Descriptor file, const pb::Process& process,
                Aim aim = Aim::kBalanced);

  // Each gives the message the next id of its kind, and returns that.
  uint32_t AddModule(pb::Module module);
  uint32_t AddKernel(pb::Kernel kernel);
  uint32_t AddDevice(pb::Device device);
  uint32_t AddDroppedWrite(pb::DroppedWrite write);

  // Stores at most kChunkSize bytes, unless the file has them already. If
  // `earlier` held nearly the same, only the difference is stored.
  ChunkId AddChunk(std::string_view bytes,
                   const std::optional<ChunkId>& earlier = std::nullopt) {
    return chunks_.Add(bytes, earlier);
  }
  bool HasChunk(const ChunkId& id) const { return chunks_.Contains(id); }
  pb::Contents AddContents(std::string_view bytes);

  // Stores device code, and describes it for a module.
  pb::Image AddImage(std::string_view bytes);

  // The bytes last until the next call to any function.
  absl::StatusOr<std::string_view> ReadChunk(const ChunkId& id) {
    return chunks_.Read(id);
  }

  // Opens a history entry, with `inputs` if its memory was captured. The entry
  // is in the file when this returns, so it outlives a crash of the kernel.
  absl::Status BeginLaunch(const pb::Launch& launch, const pb::Inputs* inputs);

  // Closes the entry. With `outputs` come the `inputs` that opened it, from
  // which the changed bytes are counted.
  absl::Status FinishLaunch(const pb::Completion& completion,
                            const pb::Inputs* inputs = nullptr,
                            const pb::Outputs* outputs = nullptr);

  // The same two, several times faster, for a launch that is not captured and
  // has nothing more to tell.
  absl::Status BeginRepeat(const LaunchTemplate& launch, uint64_t index,
                           uint64_t ordinal, uint64_t start_nanoseconds);
  absl::Status FinishRepeat(uint64_t index, uint64_t duration_nanoseconds);

  absl::Status Flush() { return file_.Flush(); }

  // Marks the file as whole.
  absl::Status End();
  // Takes the mark away, if it is there, so that more can be added.
  void Reopen();

  uint64_t size() const { return file_.size(); }
  const absl::Status& status() const { return file_.status(); }

 private:
  RecordHeader Append(RecordKind kind,
                      const google::protobuf::MessageLite& message);
  template <typename Message>
  uint32_t Define(RecordKind kind, Message message,
                  google::protobuf::RepeatedPtrField<Message>& definitions);
  void Limit(uint64_t amount, uint64_t most, std::string_view what);

  // These give `contents` the form that it has in a file. `earlier` is what the
  // same memory held before, or null.
  // Returns the position of the record.
  uint64_t AppendInputs(pb::Inputs inputs);
  void ListOffsets(pb::Contents& contents) const;
  void Locate(pb::Contents& contents, const pb::Contents* earlier);
  std::string TableOf(const pb::Contents& contents) const;

  absl::StatusOr<uint64_t> CountChangedBytes(const pb::Inputs& inputs,
                                             const pb::Outputs& outputs);

  RecordWriter file_;
  ChunkStore chunks_;
  IndexBuilder index_;
  std::string serialized_;
  // Where the records that End wrote begin.
  std::optional<uint64_t> end_offset_;
  bool was_reopened_ = false;
};

// Ends a file with `end`, after `index` if that is given and within the limits.
absl::Status AppendEnd(RecordWriter& file, const pb::Index* index, pb::End end);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_CAPTURE_WRITER_H_
