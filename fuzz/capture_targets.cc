// The capture file, and every command that reads one without running it.

#include <fcntl.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/file.h"
#include "formats/capture/capture_writer.h"
#include "formats/image/image_layout.h"
#include "fuzz/launch.pb.h"
#include "fuzz/scratch.h"
#include "fuzz/target.h"
#include "replayer/compare/compare.h"
#include "replayer/compare/runs/runs.h"
#include "replayer/plan/recorded_launch.h"
#include "replayer/tools/dump.h"
#include "replayer/tools/extract.h"

namespace omprr::fuzz {
namespace {

// A small capture can describe far more memory than there is time to read.
constexpr uint64_t kLargestRegion = 24 * kChunkSize;
constexpr size_t kMostRegions = 8;

Descriptor Create(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600));
}

const std::string& HostImage() {
  static const std::string kImage = SubjectImage("host");
  return kImage;
}

// Returns whether all went well, as it must for a seed.
bool UseLaunch(CaptureReader& capture, const HistoryEntry& entry) {
  for (const pb::Caveat& caveat : entry.caveats()) DescribeCaveat(caveat);
  if (!entry.captured()) return true;
  const uint64_t index = entry.launch.index();
  CaptureCode code(capture);
  const absl::StatusOr<RecordedLaunch> launch =
      RecordedLaunch::Read(code, entry, {});
  if (!launch.ok()) return false;
  bool is_well = ExtractLaunch(capture, index, ScratchPath("out")).ok();
  for (const RecordedLaunch::Variable& variable : launch->variables) {
    is_well &= DumpVariable(capture, {.launch = index,
                                      .variable = variable.name,
                                      .before = variable.name.size() % 2 == 1,
                                      .path = ScratchPath("out")})
                   .ok();
  }
  return is_well;
}

bool UseCapture(const std::string& path, const std::string& other_path) {
  const auto opened = CaptureReader::Open(path);
  if (!opened.ok()) return false;
  CaptureReader& capture = **opened;
  std::vector<const HistoryEntry*> entries;
  for (const HistoryEntry& entry : capture.launches()) {
    entries.push_back(&capture.Keep(entry));
  }
  bool is_well = !entries.empty();
  for (const HistoryEntry* entry : entries) {
    is_well &= UseLaunch(capture, *entry);
  }
  is_well &= capture.Verify().ok() && capture.damage().ok();
  is_well &= Compare({path, other_path}, {}).ok();
  CompareRuns({path, other_path}, {}).IgnoreError();
  return is_well;
}

// Each `salt` gives other outputs.
void Write(pb::FuzzedLaunch fuzzed, char salt, std::string_view image,
           const std::string& path) {
  CaptureWriter writer(Create(path), fuzzed.process());
  const auto fill = [&](uint64_t size, char first) {
    std::string bytes = first + fuzzed.memory();
    while (bytes.size() < size) bytes += bytes;
    bytes.resize(size);
    return writer.AddContents(bytes);
  };
  fuzzed.mutable_module()->clear_images();
  *fuzzed.mutable_module()->add_images() = writer.AddImage(image);
  writer.AddModule(fuzzed.module());
  writer.AddKernel(fuzzed.kernel());
  writer.AddDevice(fuzzed.device());
  pb::Inputs& inputs = *fuzzed.mutable_inputs();
  if (std::cmp_greater(inputs.regions_size(), kMostRegions)) return;
  for (pb::Region& region : *inputs.mutable_regions()) {
    *region.mutable_contents() =
        fill(region.contents().size() % kLargestRegion, 0);
  }
  for (auto& change : *fuzzed.mutable_outputs()->mutable_changes()) {
    if (std::cmp_greater_equal(change.region(), inputs.regions_size())) return;
    *change.mutable_contents() =
        fill(inputs.regions(change.region()).contents().size(), salt);
  }
  writer.BeginLaunch(fuzzed.launch(), &inputs).IgnoreError();
  if (fuzzed.has_completion()) {
    writer.FinishLaunch(fuzzed.completion(), &inputs, &fuzzed.outputs())
        .IgnoreError();
  }
  writer.End().IgnoreError();
}

pb::FuzzedLaunch SomeLaunch(uint64_t size) {
  pb::FuzzedLaunch fuzzed;
  fuzzed.mutable_process()->add_command("/bin/subject");
  fuzzed.mutable_process()->add_environment("OMP_NUM_THREADS=2");
  fuzzed.mutable_module()->set_path("/bin/subject");
  fuzzed.mutable_kernel()->set_module_id(0);
  fuzzed.mutable_kernel()->set_symbol(ReadImageLayout(HostImage())->kernels[0]);
  fuzzed.mutable_device()->set_backend("host");
  fuzzed.mutable_device()->set_architecture("x86_64");
  pb::Launch& launch = *fuzzed.mutable_launch();
  launch.set_index(0);
  launch.set_ordinal(1);
  launch.set_kernel_id(0);
  launch.set_device_id(0);
  launch.set_origin(pb::Launch::RECORDED);
  launch.set_parameter_count(2);
  launch.add_hashes()->set_name("list");
  fuzzed.mutable_completion()->set_index(0);
  fuzzed.mutable_completion()->add_hashes()->set_name("list");
  fuzzed.set_memory("\xf8\x7f and other bytes");

  pb::Inputs& inputs = *fuzzed.mutable_inputs();
  inputs.add_images()->set_base(1 << 20);
  pb::Parameter& count = *inputs.add_parameters();
  count.set_kind(pb::Parameter::LITERAL);
  count.set_size(4);
  pb::Parameter& list = *inputs.add_parameters();
  list.set_kind(pb::Parameter::MAPPED);
  list.mutable_target()->set_offset(0);
  pb::Region& nodes = *inputs.add_regions();
  nodes.set_kind(pb::Region::ALLOCATION);
  nodes.set_name("list");
  nodes.set_address(uint64_t{1} << 44);
  nodes.set_origin(0);
  nodes.mutable_contents()->set_size(size);
  pb::Region::Attachment& next = *nodes.add_attachments();
  next.set_offset(48);
  next.mutable_target()->set_region(1);
  pb::Region& steps = *inputs.add_regions();
  steps.set_kind(pb::Region::GLOBAL);
  steps.set_name("steps");
  steps.set_symbol("steps");
  steps.set_address(1 << 20);
  steps.mutable_contents()->set_size(4);
  fuzzed.mutable_outputs()->add_changes()->set_region(0);
  fuzzed.mutable_outputs()->add_changes()->set_region(1);
  return fuzzed;
}

// Changes one field, at any depth, of a message of any type.
void MutateMessage(std::string& bytes, Random& random) {
  using google::protobuf::UnknownField;
  google::protobuf::UnknownFieldSet fields;
  if (!fields.ParseFromString(bytes)) return MutateBytes(bytes);
  const int number = 1 + random() % 18;
  const int choice = fields.empty() ? random() % 2 : random() % 16;
  const int index = random() % std::max(fields.field_count(), 1);
  if (choice == 0) {
    fields.AddVarint(number, AwkwardNumber(0, random));
  } else if (choice == 1) {
    fields.AddLengthDelimited(number);
  } else if (choice == 2) {
    fields.DeleteSubrange(index, 1);
  } else if (choice == 3) {
    fields.AddField(UnknownField(fields.field(index)));
  } else if (UnknownField& field = *fields.mutable_field(index);
             field.type() == UnknownField::TYPE_VARINT) {
    field.set_varint(AwkwardNumber(field.varint(), random));
  } else if (field.type() == UnknownField::TYPE_FIXED64) {
    field.set_fixed64(AwkwardNumber(field.fixed64(), random));
  } else if (field.type() == UnknownField::TYPE_LENGTH_DELIMITED) {
    MutateMessage(*field.mutable_length_delimited(), random);
  }
  fields.SerializeToString(&bytes);
}

bool UseFuzzedLaunch(std::string_view input) {
  pb::FuzzedLaunch fuzzed;
  if (!fuzzed.ParseFromArray(input.data(), input.size())) return false;
  Write(fuzzed, 1, HostImage(), ScratchPath("first"));
  Write(fuzzed, 2, HostImage(), ScratchPath("second"));
  return UseCapture(ScratchPath("first"), ScratchPath("second"));
}

const Target kLaunch(
    "launch", [](std::string_view input) { UseFuzzedLaunch(input); },
    [] {
      const std::string seed = SomeLaunch(320).SerializeAsString();
      Require(UseFuzzedLaunch(seed), "every command takes the seed");
      return Seeds{seed};
    },
    MutateMessage);

// Found by their sizes alone.
std::vector<RecordHeader> RecordsOf(std::string_view file) {
  std::vector<RecordHeader> records;
  for (uint64_t at = kFileHeaderSize; Fits(at, kRecordHeaderSize, file.size());
       at = records.back().end()) {
    const RecordHeader header = {.kind = Load<RecordKind>(&file[at]),
                                 .size = Load<uint32_t>(&file[at + 4]),
                                 .offset = at};
    if (header.end() > file.size()) break;
    records.push_back(header);
  }
  return records;
}

// Mostly leaves the checksums right. Later records move if a size changes.
void MutateRecord(std::string& file, Random& random) {
  const std::vector<RecordHeader> records = RecordsOf(file);
  if (records.empty()) return MutateBytes(file);
  const RecordHeader& record = records[random() % records.size()];
  const int choice = random() % 16;
  if (choice == 0) return file.resize(record.offset);
  if (choice == 1) {
    MutateWithin(file, record.offset, kWordSize, random);
  } else if (choice < 6 || IsChunk(record.kind)) {
    MutateWithin(file, record.payload_offset(), record.size, random);
  } else {
    std::string payload = file.substr(record.payload_offset(), record.size);
    MutateMessage(payload, random);
    file.replace(record.payload_offset(), record.size, payload);
    Store<uint32_t>(&file[record.offset + 4], payload.size());
  }
  for (RecordHeader header : RecordsOf(file)) {
    header.payload_checksum = PayloadChecksum(
        std::string_view(file).substr(header.payload_offset(), header.size));
    std::ranges::copy(EncodeRecordHeader(header), &file[header.offset]);
  }
}

bool UseFile(std::string_view input) {
  const std::string path = ScratchPath("first");
  Require(WriteAt(Create(path).get(), 0, input).ok(), "the file is written");
  return UseCapture(path, path);
}

Seeds FileSeeds() {
  Seeds seeds;
  // The larger has a table of chunks.
  for (const uint64_t size :
       {uint64_t{320}, (kMostChunksListedInline + 1) * kChunkSize}) {
    Write(SomeLaunch(size), 1, "no code", ScratchPath("second"));
    seeds.push_back(ReadFile(ScratchPath("second")).value());
    Require(UseFile(seeds.back()), "every command takes the seed");
    // Without its index and its end.
    const std::vector<RecordHeader> records = RecordsOf(seeds.back());
    seeds.push_back(seeds.back().substr(0, records[records.size() - 2].offset));
  }
  return seeds;
}

const Target kCapture(
    "capture", [](std::string_view input) { UseFile(input); }, FileSeeds,
    MutateRecord);

}  // namespace
}  // namespace omprr::fuzz
