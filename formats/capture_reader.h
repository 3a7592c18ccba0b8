#ifndef OMPRR_FORMATS_CAPTURE_READER_H_
#define OMPRR_FORMATS_CAPTURE_READER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture.pb.h"
#include "formats/chunk.h"
#include "formats/history.h"

namespace omprr {

// Reads a capture or a result. Opening reads the history but no memory. Every
// id and index in a message that it returns is in range. Errors name the file.
// Not thread-safe, but a forked child may go on using it.
class CaptureReader {
 public:
  // Succeeds for a damaged file if its start can be read: see damage().
  static absl::StatusOr<std::unique_ptr<CaptureReader>> Open(
      const std::string& path);

  const std::string& path() const { return path_; }
  uint64_t file_size() const { return file_size_; }
  const pb::Process& process() const { return process_; }
  const std::vector<pb::Module>& modules() const { return modules_; }
  const std::vector<pb::Kernel>& kernels() const { return kernels_; }
  const std::vector<pb::Device>& devices() const { return devices_; }

  // By increasing index.
  const std::vector<HistoryEntry>& history() const { return history_; }
  const HistoryEntry* FindLaunch(uint64_t index) const;

  // What stopped Open from reading the whole file, at byte intact_size().
  const absl::Status& damage() const { return damage_; }
  uint64_t intact_size() const { return intact_size_; }
  bool ends_inside_record() const { return ends_inside_record_; }

  // Absent if launches may be missing from the end.
  const std::optional<pb::End>& end() const { return end_; }
  absl::Status CheckEnded() const;

  absl::StatusOr<pb::Inputs> ReadInputs(const HistoryEntry& entry) const;
  absl::StatusOr<pb::Outputs> ReadOutputs(const HistoryEntry& entry,
                                          const pb::Inputs& inputs) const;

  // The bytes last until the next chunk is read.
  absl::StatusOr<std::string_view> ReadChunk(const pb::Contents& contents,
                                             uint64_t index);
  absl::StatusOr<std::string> ReadContents(const pb::Contents& contents);

  // Reads every byte, and checks every checksum, hash and reference.
  absl::Status Verify();

 private:
  CaptureReader(std::string path, Descriptor file);

  absl::Status ReadHistory();
  absl::Status Accept(const RecordHeader& header, std::string_view payload);
  bool AcceptLaunch(std::string_view payload);
  bool AcceptCompletion(std::string_view payload);
  bool IsValid(const pb::Inputs& inputs, const pb::Launch& launch) const;
  absl::Status ReadMessage(uint64_t offset, RecordKind kind,
                           google::protobuf::MessageLite& message) const;
  absl::Status VerifyPresent(const pb::Contents& contents) const;

  std::string path_;
  Descriptor file_;
  uint64_t file_size_;
  uint64_t intact_size_ = kFileHeaderSize;
  bool ends_inside_record_ = false;
  ChunkIndex chunks_;
  // Inputs and Outputs records, which Open passes over.
  std::vector<RecordHeader> unread_;
  pb::Process process_;
  std::vector<pb::Module> modules_;
  std::vector<pb::Kernel> kernels_;
  std::vector<pb::Device> devices_;
  std::vector<HistoryEntry> history_;
  std::optional<pb::End> end_;
  absl::Status damage_;
};

// Reads only the first record of an open capture.
absl::StatusOr<pb::Process> ReadProcess(int fd);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_READER_H_
