#ifndef OMPRR_FORMATS_CAPTURE_CAPTURE_READER_H_
#define OMPRR_FORMATS_CAPTURE_CAPTURE_READER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/capture/contents.h"
#include "formats/capture/history_reader.h"
#include "formats/storage/chunk_decoder.h"

namespace omprr {

// Reads a capture or a result: its history, and the memory of the launches that
// are asked for. Every index in a message that it returns is in range. Damage
// is a DataLoss error.
class CaptureReader : public HistoryReader {
 public:
  static absl::StatusOr<std::unique_ptr<CaptureReader>> Open(
      const std::string& path);

  absl::StatusOr<pb::Inputs> ReadInputs(const HistoryEntry& entry) const;
  absl::StatusOr<pb::Outputs> ReadOutputs(const HistoryEntry& entry,
                                          const pb::Inputs& inputs) const;

  // `contents` came from this reader. The bytes last until the next call to any
  // function.
  absl::StatusOr<std::string_view> ReadChunk(const pb::Contents& contents,
                                             uint64_t index) const;
  absl::StatusOr<std::string> ReadContents(const pb::Contents& contents) const;

  // For another process to read chunks with: the open file, and a way to list
  // in `contents` where they lie.
  using HistoryReader::fd;
  void AddChunkOffsets(pb::Contents& contents) const;

  // Reads every byte, and checks every checksum, hash and reference. What it
  // finds is in losses().
  absl::Status Verify();

 private:
  class Verifier;

  CaptureReader() = default;

  // Gives `contents` the form that it has in memory, and notes where its chunks
  // are. `offset` is that of the record that holds it.
  absl::Status Resolve(pb::Contents& contents, uint64_t offset) const;
  absl::StatusOr<pb::Inputs> Inputs(const HistoryEntry& entry) const;
  absl::StatusOr<pb::Outputs> Outputs(const HistoryEntry& entry,
                                      const pb::Inputs& inputs) const;
  absl::StatusOr<std::string_view> Chunk(const pb::Contents& contents,
                                         uint64_t index) const;
  bool IsValid(const pb::Inputs& inputs, const pb::Launch& launch) const;

  mutable std::optional<ChunkDecoder> decoder_;
  // Only of the chunks that have been asked about.
  mutable absl::flat_hash_map<ChunkId, uint64_t> chunk_offsets_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_CAPTURE_READER_H_
