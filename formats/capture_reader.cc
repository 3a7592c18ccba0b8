#include "formats/capture_reader.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/range_map.h"
#include "base/status_macros.h"
#include "formats/capture_writer.h"

namespace omprr {
namespace {

// Serves small reads, in file order, from one larger one.
class ReadAhead {
 public:
  ReadAhead(int fd, uint64_t file_size) : fd_(fd), file_size_(file_size) {}

  // Shorter than `size` only at the end of the file.
  absl::StatusOr<std::string_view> Read(uint64_t offset, uint64_t size) {
    if (offset + size > start_ + window_.size()) {
      start_ = offset;
      window_.resize(std::min(std::max(size, kPageSize), file_size_ - offset));
      RETURN_IF_ERROR(ReadAt(fd_, offset, window_));
    }
    return std::string_view(window_).substr(offset - start_, size);
  }

 private:
  int fd_;
  uint64_t file_size_;
  uint64_t start_ = 0;
  std::string window_;
};

bool Parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

bool HasAllIds(const pb::Contents& contents) {
  return contents.chunk_ids().size() ==
         ChunkCount(contents.size()) * sizeof(ChunkId);
}

// Appends a module, kernel or device, whose id must be its position.
template <typename Message, typename Check>
bool AcceptNumbered(std::string_view payload, std::vector<Message>& messages,
                    Check is_valid) {
  Message message;
  if (!Parse(payload, message) || message.id() != messages.size() ||
      !is_valid(message)) {
    return false;
  }
  messages.push_back(std::move(message));
  return true;
}

bool IsValidTarget(const pb::Target& target, const pb::Inputs& inputs) {
  return std::cmp_less(target.region(), inputs.regions_size());
}

bool IsValidRegion(const pb::Region& region, const pb::Inputs& inputs) {
  const uint64_t size = region.contents().size();
  uint64_t last_offset = 0;
  for (const pb::Region::Attachment& attachment : region.attachments()) {
    if (attachment.offset() < std::exchange(last_offset, attachment.offset()) ||
        !Fits(attachment.offset(), kWordSize, size) ||
        !IsValidTarget(attachment.target(), inputs)) {
      return false;
    }
  }
  return region.has_kind() && size > 0 && HasAllIds(region.contents()) &&
         Fits(region.address(), size, INT64_MAX) &&
         std::cmp_less(region.image(), inputs.images_size());
}

}  // namespace

absl::StatusOr<pb::Process> ReadProcess(int fd) {
  RETURN_IF_ERROR(CheckFileHeader(fd));
  std::string payload;
  RETURN_IF_ERROR(
      ReadRecord(fd, kFileHeaderSize, RecordKind::kProcess, payload));
  pb::Process process;
  if (!Parse(payload, process)) {
    return DamageAt(kFileHeaderSize, "the record is malformed");
  }
  return process;
}

CaptureReader::CaptureReader(std::string path, Descriptor file)
    : path_(std::move(path)),
      file_(std::move(file)),
      file_size_(FileSize(file_.get())),
      chunks_(file_.get()) {}

absl::StatusOr<std::unique_ptr<CaptureReader>> CaptureReader::Open(
    const std::string& path) {
  ASSIGN_OR_RETURN(Descriptor file, OpenRegularFile(path));
  std::unique_ptr<CaptureReader> reader(
      new CaptureReader(path, std::move(file)));
  ASSIGN_OR_RETURN(reader->process_,
                   WithContext(path, ReadProcess(reader->file_.get())));
  reader->damage_ = WithContext(path, reader->ReadHistory());
  return reader;
}

absl::Status CaptureReader::ReadHistory() {
  ReadAhead file(file_.get(), file_size_);
  const auto cut_short = [&] {
    ends_inside_record_ = true;
    return DamageAt(intact_size_, "the file is cut short, inside a record");
  };
  while (intact_size_ < file_size_) {
    end_.reset();
    ASSIGN_OR_RETURN(std::string_view bytes,
                     file.Read(intact_size_, kRecordHeaderSize));
    if (bytes.size() < kRecordHeaderSize) return cut_short();
    ASSIGN_OR_RETURN(const RecordHeader header,
                     ParseRecordHeader(bytes, intact_size_));
    if (header.end() > file_size_) return cut_short();
    if (header.kind == RecordKind::kInputs ||
        header.kind == RecordKind::kOutputs) {
      unread_.push_back(header);
    } else if (header.kind == RecordKind::kChunk &&
               header.size >= sizeof(ChunkId)) {
      ASSIGN_OR_RETURN(bytes,
                       file.Read(header.payload_offset(), sizeof(ChunkId)));
      if (!chunks_.Add(Load<ChunkId>(bytes), header.offset)) {
        return DamageAt(header.offset, "the chunk repeats an earlier id");
      }
    } else {
      ASSIGN_OR_RETURN(bytes, file.Read(header.payload_offset(), header.size));
      RETURN_IF_ERROR(CheckPayload(header, bytes));
      RETURN_IF_ERROR(Accept(header, bytes));
    }
    intact_size_ = header.end();
  }
  return absl::OkStatus();
}

absl::Status CaptureReader::Accept(const RecordHeader& header,
                                   std::string_view payload) {
  bool accepted = false;
  switch (header.kind) {
    case RecordKind::kProcess:
      accepted = header.offset == kFileHeaderSize;
      break;
    case RecordKind::kModule:
      accepted =
          AcceptNumbered(payload, modules_, [](const pb::Module& module) {
            return absl::c_all_of(module.images(), [](const pb::Image& image) {
              return HasAllIds(image.contents());
            });
          });
      break;
    case RecordKind::kKernel:
      accepted =
          AcceptNumbered(payload, kernels_, [&](const pb::Kernel& kernel) {
            return kernel.module_id() < modules_.size();
          });
      break;
    case RecordKind::kDevice:
      accepted = AcceptNumbered(payload, devices_,
                                [](const pb::Device&) { return true; });
      break;
    case RecordKind::kLaunch:
      accepted = AcceptLaunch(payload);
      break;
    case RecordKind::kCompletion:
      accepted = AcceptCompletion(payload);
      break;
    case RecordKind::kEnd:
      accepted = Parse(payload, end_.emplace());
      break;
    default:
      break;
  }
  return accepted ? absl::OkStatus()
                  : DamageAt(header.offset, "the record is malformed");
}

bool CaptureReader::AcceptLaunch(std::string_view payload) {
  pb::Launch launch;
  if (!Parse(payload, launch) || launch.kernel_id() >= kernels_.size() ||
      launch.substitute_kernel_id() >= kernels_.size()) {
    return false;
  }
  if ((launch.has_device_id() || launch.has_inputs_offset()) &&
      launch.device_id() >= devices_.size()) {
    return false;
  }
  if (!history_.empty() && launch.index() <= history_.back().launch.index()) {
    return false;
  }
  history_.push_back({.launch = std::move(launch)});
  return true;
}

bool CaptureReader::AcceptCompletion(std::string_view payload) {
  pb::Completion completion;
  if (!Parse(payload, completion)) return false;
  const HistoryEntry* entry = FindLaunch(completion.index());
  if (entry == nullptr || entry->completion.has_value() ||
      (completion.has_outputs_offset() && !entry->captured())) {
    return false;
  }
  history_[entry - history_.data()].completion = std::move(completion);
  return true;
}

const HistoryEntry* CaptureReader::FindLaunch(uint64_t index) const {
  const auto entry = absl::c_partition_point(
      history_,
      [&](const HistoryEntry& e) { return e.launch.index() < index; });
  return entry != history_.end() && entry->launch.index() == index ? &*entry
                                                                   : nullptr;
}

absl::Status CaptureReader::CheckEnded() const {
  RETURN_IF_ERROR(damage_);
  if (end_.has_value()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      path_, ": unfinished at byte ", file_size_,
      ": the program was killed or still runs, the disk filled, or the file "
      "was cut, so later launches may be missing"));
}

absl::Status CaptureReader::ReadMessage(
    uint64_t offset, RecordKind kind,
    google::protobuf::MessageLite& message) const {
  std::string payload;
  absl::Status status = ReadRecord(file_.get(), offset, kind, payload);
  if (status.ok() && !Parse(payload, message)) {
    status = DamageAt(offset, "the record is malformed");
  }
  return status.ok()
             ? status
             : absl::DataLossError(absl::StrCat(path_, ": ", status.message()));
}

bool CaptureReader::IsValid(const pb::Inputs& inputs,
                            const pb::Launch& launch) const {
  for (const pb::LoadedImage& image : inputs.images()) {
    if (image.module_id() >= modules_.size() ||
        std::cmp_greater_equal(image.image(),
                               modules_[image.module_id()].images_size())) {
      return false;
    }
  }
  for (const pb::Parameter& parameter : inputs.parameters()) {
    if (parameter.has_target() && !IsValidTarget(parameter.target(), inputs)) {
      return false;
    }
  }
  RangeMap<bool> taken;
  for (const pb::Region& region : inputs.regions()) {
    const uint64_t size = region.contents().size();
    if (!IsValidRegion(region, inputs) ||
        taken.Overlapping(region.address(), size) != nullptr) {
      return false;
    }
    taken.Insert(region.address(), size, true);
  }
  return !inputs.images().empty() &&
         inputs.images(0).module_id() ==
             kernels_[launch.kernel_id()].module_id();
}

absl::StatusOr<pb::Inputs> CaptureReader::ReadInputs(
    const HistoryEntry& entry) const {
  const uint64_t offset = entry.launch.inputs_offset();
  pb::Inputs inputs;
  RETURN_IF_ERROR(ReadMessage(offset, RecordKind::kInputs, inputs));
  if (!IsValid(inputs, entry.launch)) {
    return WithContext(path_, DamageAt(offset, "the inputs are inconsistent"));
  }
  return inputs;
}

absl::StatusOr<pb::Outputs> CaptureReader::ReadOutputs(
    const HistoryEntry& entry, const pb::Inputs& inputs) const {
  const uint64_t offset = entry.completion->outputs_offset();
  pb::Outputs outputs;
  RETURN_IF_ERROR(ReadMessage(offset, RecordKind::kOutputs, outputs));
  int64_t last_region = -1;
  for (const pb::Outputs::Change& change : outputs.changes()) {
    const int64_t region = change.region();
    if (region <= std::exchange(last_region, region) ||
        region >= inputs.regions_size() || !HasAllIds(change.contents()) ||
        change.contents().size() != inputs.regions(region).contents().size()) {
      return WithContext(path_,
                         DamageAt(offset, "the outputs are inconsistent"));
    }
  }
  return outputs;
}

absl::StatusOr<std::string_view> CaptureReader::ReadChunk(
    const pb::Contents& contents, uint64_t index) {
  absl::StatusOr<std::string_view> bytes =
      chunks_.Read(ChunkIdAt(contents, index));
  if (bytes.ok() && bytes->size() == ChunkLength(contents.size(), index)) {
    return bytes;
  }
  return absl::DataLossError(
      absl::StrCat(path_, ": ",
                   bytes.ok() ? "damaged: a chunk has the wrong length"
                              : bytes.status().message()));
}

absl::StatusOr<std::string> CaptureReader::ReadContents(
    const pb::Contents& contents) {
  std::string bytes;
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
    ASSIGN_OR_RETURN(const std::string_view chunk, ReadChunk(contents, i));
    bytes += chunk;
  }
  return bytes;
}

absl::Status CaptureReader::VerifyPresent(const pb::Contents& contents) const {
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
    if (!chunks_.Contains(ChunkIdAt(contents, i))) {
      return absl::DataLossError(
          absl::StrCat(path_, ": damaged: a chunk of memory is missing"));
    }
  }
  return absl::OkStatus();
}

absl::Status CaptureReader::Verify() {
  RETURN_IF_ERROR(damage_);
  std::vector<std::pair<uint64_t, ChunkId>> in_file_order;
  for (const auto& [id, offset] : chunks_.offsets()) {
    in_file_order.emplace_back(offset, id);
  }
  absl::c_sort(in_file_order);
  for (const auto& [offset, id] : in_file_order) {
    ASSIGN_OR_RETURN(const std::string_view bytes,
                     WithContext(path_, chunks_.Read(id)));
    if (HashChunk(bytes) != id) {
      return WithContext(path_,
                         DamageAt(offset, "the chunk does not match its id"));
    }
  }
  std::string payload;
  for (const RecordHeader& header : unread_) {
    RETURN_IF_ERROR(WithContext(
        path_, ReadRecord(file_.get(), header.offset, header.kind, payload)));
  }
  for (const pb::Module& module : modules_) {
    for (const pb::Image& image : module.images()) {
      RETURN_IF_ERROR(VerifyPresent(image.contents()));
    }
  }
  for (const HistoryEntry& entry : history_) {
    if (!entry.captured()) continue;
    ASSIGN_OR_RETURN(const pb::Inputs inputs, ReadInputs(entry));
    for (const pb::Region& region : inputs.regions()) {
      RETURN_IF_ERROR(VerifyPresent(region.contents()));
    }
    if (!entry.has_outputs()) continue;
    ASSIGN_OR_RETURN(const pb::Outputs outputs, ReadOutputs(entry, inputs));
    for (const pb::Outputs::Change& change : outputs.changes()) {
      RETURN_IF_ERROR(VerifyPresent(change.contents()));
    }
  }
  return CheckEnded();
}

}  // namespace omprr
